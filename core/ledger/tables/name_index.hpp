#pragma once

#include <array>
#include <climits>
#include <string_view>
#include <utility>

#include <absl/container/flat_hash_set.h>

#include "core/by_name.hpp"

namespace greenroom {

/// Finds a value by a name that is kept elsewhere: it holds only the name's hash, and each call
/// brings `is_named(value)` to tell a true find from a collision.
///
/// It is split into many tables, so that one that grows holds up nothing for long.
template <class Value>
class name_index {
public:
  /// Null if there is none. Good until the next `insert` or `erase`.
  template <class IsNamed>
  [[nodiscard]] Value* find(std::string_view name, IsNamed is_named) const {
    const probe<IsNamed> wanted{name_hash{}(name), is_named};
    const shard& home = shards_[shard_of(wanted.hash)];
    const auto found = home.find(wanted);
    return found == home.end() ? nullptr : &found->value;
  }

  /// Starts to fetch from memory what a call for that name will need.
  void expect(std::string_view name) const {
    const entry wanted{name_hash{}(name)};
    shards_[shard_of(wanted.hash)].prefetch(wanted);
  }

  /// Gives the value that is there, if any, and otherwise a new one, which must be made to answer
  /// to the name.
  template <class IsNamed>
  [[nodiscard]] Value& insert(std::string_view name, IsNamed is_named) {
    const probe<IsNamed> wanted{name_hash{}(name), is_named};
    const auto make = [&](const auto& construct) {
      construct(entry{wanted.hash});
      ++size_;
    };
    return shards_[shard_of(wanted.hash)].lazy_emplace(wanted, make)->value;
  }

  /// `found` is what `find` or `insert` gave for that name.
  void erase(std::string_view name, const Value& found) {
    const auto is_it = [&](const Value& held) { return &held == &found; };
    const probe<decltype(is_it)> wanted{name_hash{}(name), is_it};
    size_ -= shards_[shard_of(wanted.hash)].erase(wanted);
  }

  [[nodiscard]] std::size_t size() const { return size_; }

private:
  static constexpr int shard_bits = 6;

  struct entry {
    std::size_t hash = 0;
    mutable Value value{};
  };

  template <class IsNamed>
  struct probe {
    std::size_t hash = 0;
    IsNamed is_named;
  };

  struct lookup {
    using is_transparent = void;
    std::size_t operator()(const auto& key) const { return key.hash; }
    bool operator()(const entry& held, const entry& other) const { return &held == &other; }
    template <class IsNamed>
    bool operator()(const entry& held, const probe<IsNamed>& wanted) const {
      return held.hash == wanted.hash && wanted.is_named(held.value);
    }
  };
  using shard = absl::flat_hash_set<entry, lookup, lookup>;

  static std::size_t shard_of(std::size_t hash) {
    return hash >> (sizeof hash * CHAR_BIT - shard_bits);
  }

  std::array<shard, 1U << shard_bits> shards_;
  std::size_t size_ = 0;
};

}  // namespace greenroom
