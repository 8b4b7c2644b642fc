#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "core/invariant.hpp"
#include "messages/ids.hpp"

namespace greenroom {

/// Records by id, for ids that are handed out in runs. Records never move, and are walked in order.
///
/// A copy shares its pages with the original, which clones a page before changing it. So a copy is
/// cheap, and another thread can read it while the original goes on. A pointer or reference to a
/// record is good until that record is erased or the table is copied.
template <class Id, class Record>
class paged_table {
public:
  [[nodiscard]] const Record* find(Id id) const {
    const auto found = pages_.find(page_of(id));
    if (found == pages_.end() || (found->second->used & bit_of(id)) == 0) return nullptr;
    return &found->second->slots[slot_of(id)];
  }

  [[nodiscard]] const Record& at(Id id) const {
    const Record* record = find(id);
    invariant(record != nullptr, "a record that is referred to exists");
    return *record;
  }

  [[nodiscard]] Record& edit(Id id) { return page_holding(id).slots[slot_of(id)]; }

  Record& insert(Id id, Record record) {
    std::shared_ptr<page>& shared = pages_[page_of(id)];
    if (!shared) {
      shared = std::make_shared<page>();
      in_order_.insert(page_of(id));
    }
    page& target = own(shared);
    invariant((target.used & bit_of(id)) == 0, "an id is used once");
    target.used |= bit_of(id);
    ++size_;
    return target.slots[slot_of(id)] = std::move(record);
  }

  void erase(Id id) {
    page& target = page_holding(id);
    std::destroy_at(&target.slots[slot_of(id)]);
    std::construct_at(&target.slots[slot_of(id)]);
    target.used &= ~bit_of(id);
    --size_;
    if (target.used != 0) return;
    pages_.erase(page_of(id));
    in_order_.erase(page_of(id));
  }

  /// The lowest id above `id`. A walk with this may change the table as it goes.
  [[nodiscard]] std::optional<Id> after(Id id) const {
    const Id first{number_of(id) + 1};
    for (auto it = in_order_.lower_bound(page_of(first)); it != in_order_.end(); ++it) {
      std::uint64_t used = pages_.at(*it)->used;
      if (*it == page_of(first)) used &= ~(bit_of(first) - 1);
      if (used != 0) return Id{*it * page_size + std::countr_zero(used)};
    }
    return std::nullopt;
  }

  /// The highest id below `id`.
  [[nodiscard]] std::optional<Id> before(Id id) const {
    for (auto it = in_order_.upper_bound(page_of(id)); it != in_order_.begin();) {
      std::uint64_t used = pages_.at(*--it)->used;
      if (*it == page_of(id)) used &= bit_of(id) - 1;
      if (used != 0) return Id{*it * page_size + std::bit_width(used) - 1};
    }
    return std::nullopt;
  }

  /// Calls `visit(id, record)` in order of id. It must leave the table alone.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (const std::uint64_t number : in_order_) {
      const page* held = pages_.at(number).get();
      for (std::uint64_t used = held->used; used != 0; used &= used - 1) {
        const auto slot = static_cast<std::size_t>(std::countr_zero(used));
        visit(Id{number * page_size + slot}, held->slots[slot]);
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }

private:
  static constexpr std::uint64_t page_size = 64;

  struct page {
    std::uint64_t used = 0;
    std::array<Record, page_size> slots;
  };

  static std::uint64_t page_of(Id id) { return number_of(id) / page_size; }
  static std::size_t slot_of(Id id) { return number_of(id) % page_size; }
  static std::uint64_t bit_of(Id id) { return std::uint64_t{1} << slot_of(id); }

  static page& own(std::shared_ptr<page>& shared) {
    if (shared.use_count() > 1) shared = std::make_shared<page>(*shared);
    // Orders our writes after the reads of a thread that has just let go of the page.
    std::atomic_thread_fence(std::memory_order_acquire);
    return *shared;
  }

  page& page_holding(Id id) {
    const auto found = pages_.find(page_of(id));
    invariant(found != pages_.end() && (found->second->used & bit_of(id)) != 0,
              "a record that is changed exists");
    return own(found->second);
  }

  absl::flat_hash_map<std::uint64_t, std::shared_ptr<page>> pages_;
  absl::btree_set<std::uint64_t> in_order_;
  std::size_t size_ = 0;
};

}  // namespace greenroom
