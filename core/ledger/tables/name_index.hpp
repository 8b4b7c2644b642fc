#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <string_view>

#include <absl/container/flat_hash_set.h>

#include "core/by_name.hpp"
#include "messages/ids.hpp"

namespace greenroom {

/// Finds the ids of rows by a name that is kept in those rows. It holds only part of the name's
/// hash, so a search brings `is_named(id)` to tell a true find from a collision.
///
/// It is split into many tables, so that one that grows holds up nothing for long.
template <class Id>
class name_index {
public:
  /// Zero if there is none. `is_named` sees the name's ids in no order, until it is true of one.
  template <class IsNamed>
  [[nodiscard]] Id find(std::string_view name, IsNamed is_named) const {
    if (size_ == 0) return {};
    const std::size_t hash = name_hash{}(name);
    const shard& home = shards_[shard_of(hash)];
    const auto found = home.find(probe<IsNamed>{static_cast<std::uint32_t>(hash), is_named});
    return found == home.end() ? Id{} : found->id();
  }

  /// Starts to fetch from memory what a call for that name will need.
  void expect(std::string_view name) const {
    const std::size_t hash = name_hash{}(name);
    shards_[shard_of(hash)].prefetch(entry{hash, {}});
  }

  /// A name may have a few ids, but an id has only one name.
  void add(std::string_view name, Id id) {
    const std::size_t hash = name_hash{}(name);
    size_ += shards_[shard_of(hash)].insert(entry{hash, id}).second ? 1 : 0;
  }

  /// False if the name does not have that id.
  bool erase(std::string_view name, Id id) {
    const std::size_t hash = name_hash{}(name);
    const std::size_t erased = shards_[shard_of(hash)].erase(entry{hash, id});
    size_ -= erased;
    return erased > 0;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

private:
  static constexpr int shard_bits = 6;
  static constexpr int half_bits = 32;

  /// With the id in halves, it takes 12 bytes and not 16.
  struct entry {
    entry(std::size_t whole_hash, Id id)
        : hash{static_cast<std::uint32_t>(whole_hash)},
          low{static_cast<std::uint32_t>(number_of(id))},
          high{static_cast<std::uint32_t>(number_of(id) >> half_bits)} {}

    [[nodiscard]] Id id() const { return Id{std::uint64_t{high} << half_bits | low}; }
    bool operator==(const entry&) const = default;

    std::uint32_t hash;
    std::uint32_t low;
    std::uint32_t high;
  };

  template <class IsNamed>
  struct probe {
    std::uint32_t hash = 0;
    IsNamed is_named;
  };

  struct lookup {
    using is_transparent = void;
    std::size_t operator()(const auto& key) const { return key.hash; }
    bool operator()(const entry& held, const entry& other) const { return held == other; }
    template <class IsNamed>
    bool operator()(const entry& held, const probe<IsNamed>& wanted) const {
      return held.hash == wanted.hash && wanted.is_named(held.id());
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
