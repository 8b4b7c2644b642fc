#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "core/invariant.hpp"
#include "core/ledger/tables/packed_rows.hpp"
#include "messages/ids.hpp"
#include "messages/time.hpp"

namespace greenroom {

/// Records by id, for ids that are handed out in runs. They are walked in order.
///
/// A copy shares its pages with the original, which clones a page before changing it. So a copy is
/// cheap, and another thread can read it while the original goes on.
///
/// A record whose `is_settled()` says that it will seldom be needed again is packed by `pack`, to a
/// fraction of its size. It can be read and changed as before. A pointer or reference to a record
/// is good until that record is erased, the table is copied, or `pack` is called.
template <class Id, class Record>
class paged_table {
public:
  static constexpr std::uint64_t page_size = packed_rows::slots;
  /// For how long a changed page is left alone, since its rows are about to be read.
  static constexpr duration packs_after = 250ms;

  [[nodiscard]] const Record* find(Id id) const {
    const auto found = pages_.find(page_of(id));
    if (found == pages_.end() || (found->second->used & bit_of(id)) == 0) return nullptr;
    const page& held = *found->second;
    return (held.open & bit_of(id)) != 0 ? held.row(slot_of(id)).get() : unpacked(held, id).get();
  }

  [[nodiscard]] const Record& at(Id id) const {
    const Record* record = find(id);
    invariant(record != nullptr, "a record that is referred to exists");
    return *record;
  }

  [[nodiscard]] Record& edit(Id id) {
    page& target = page_holding(id);
    if ((target.open & bit_of(id)) == 0) {
      target.put(slot_of(id), std::move(unpacked(target, id)));
      unpacked_.rows.erase(id);
    }
    return *target.row(slot_of(id));
  }

  Record& insert(Id id, Record record) {
    std::shared_ptr<page>& shared = pages_[page_of(id)];
    if (!shared) {
      shared = std::make_shared<page>();
      in_order_.insert(page_of(id));
    }
    page& target = own(shared, page_of(id));
    invariant((target.used & bit_of(id)) == 0, "an id is used once");
    ++size_;
    target.put(slot_of(id), std::make_unique<Record>(std::move(record)));
    return *target.row(slot_of(id));
  }

  void erase(Id id) {
    page& target = page_holding(id);
    if ((target.open & bit_of(id)) == 0) unpacked_.rows.erase(id);
    target.close(bit_of(id));
    target.used &= ~bit_of(id);
    --size_;
    if (target.used != 0) return;
    pages_.erase(page_of(id));
    in_order_.erase(page_of(id));
    while (!changed_.empty() && !pages_.contains(changed_.front().number)) changed_.pop_front();
  }

  /// Packs the settled rows of the pages that were changed at least `packs_after` ago.
  void pack(cluster_time now) {
    now_ = now;
    pack_changes_until(now - packs_after);
  }
  void pack_all() { pack_changes_until(never); }
  /// Frees the copies that reading has made of packed rows, as `pack` does too.
  void drop_unpacked() const { unpacked_.rows.clear(); }

  /// The lowest id above `id`. A walk with this may change the table as it goes.
  [[nodiscard]] std::optional<Id> after(Id id) const { return first_after(id, &page::used); }
  /// The same, but it may pass over rows that have settled.
  [[nodiscard]] std::optional<Id> unsettled_after(Id id) const {
    return first_after(id, &page::open);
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

  /// Calls `visit(id, record)` in order of id. It must leave the table alone, and keep no
  /// reference.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (const std::uint64_t number : in_order_) {
      const page* held = pages_.at(number).get();
      for (std::uint64_t used = held->used; used != 0; used &= used - 1) {
        const Id id{number * page_size + std::countr_zero(used)};
        if ((held->open & bit_of(id)) != 0) {
          visit(id, std::as_const(*held->row(slot_of(id))));
        } else if constexpr (packs) {
          Record row;
          held->packed.unpack(slot_of(id), row);
          visit(id, std::as_const(row));
        }
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }

private:
  static constexpr bool packs = requires(const Record& record) { record.is_settled(); };

  struct page {
    page() = default;
    page(const page& other) : used{other.used}, packed{other.packed}, is_listed{other.is_listed} {
      for (std::uint64_t left = other.open; left != 0; left &= left - 1) {
        const auto slot = static_cast<std::size_t>(std::countr_zero(left));
        put(slot, std::make_unique<Record>(*other.row(slot)));
      }
    }
    page& operator=(const page&) = delete;

    [[nodiscard]] std::unique_ptr<Record>& row(std::size_t slot) const { return (*rows)[slot]; }

    void put(std::size_t slot, std::unique_ptr<Record> record) {
      if (!rows) rows = std::make_unique<open_rows>();
      row(slot) = std::move(record);
      open |= std::uint64_t{1} << slot;
      used |= open;
    }

    void close(std::uint64_t bits) {
      for (bits &= open, open &= ~bits; bits != 0; bits &= bits - 1)
        row(std::countr_zero(bits)).reset();
      if (open == 0) rows.reset();
    }

    using open_rows = std::array<std::unique_ptr<Record>, page_size>;

    std::uint64_t used = 0;
    std::uint64_t open = 0;  ///< Those of them that are in `rows`. The rest are in `packed`.
    std::unique_ptr<open_rows> rows;
    packed_rows packed;
    bool is_listed = false;  ///< In `changed_`.
  };

  struct change {
    std::uint64_t number = 0;
    cluster_time at{};
  };

  /// A copy of the table starts without these.
  struct unpacked_rows {
    unpacked_rows() = default;
    unpacked_rows(const unpacked_rows& /*other*/) {}
    unpacked_rows(unpacked_rows&&) noexcept = default;
    unpacked_rows& operator=(unpacked_rows other) noexcept {
      rows.swap(other.rows);
      return *this;
    }

    absl::flat_hash_map<Id, std::unique_ptr<Record>> rows;
  };

  static std::uint64_t page_of(Id id) { return number_of(id) / page_size; }
  static std::size_t slot_of(Id id) { return number_of(id) % page_size; }
  static std::uint64_t bit_of(Id id) { return std::uint64_t{1} << slot_of(id); }

  std::unique_ptr<Record>& unpacked(const page& held, Id id) const {
    std::unique_ptr<Record>& row = unpacked_.rows[id];
    if constexpr (packs) {
      if (!row) held.packed.unpack(slot_of(id), *(row = std::make_unique<Record>()));
    }
    return row;
  }

  [[nodiscard]] std::optional<Id> first_after(Id id, std::uint64_t page::*among) const {
    const Id first{number_of(id) + 1};
    if (first < id) return std::nullopt;  // No id is above the highest.
    for (auto it = in_order_.lower_bound(page_of(first)); it != in_order_.end(); ++it) {
      std::uint64_t rows = (*pages_.at(*it)).*among;
      if (*it == page_of(first)) rows &= ~(bit_of(first) - 1);
      if (rows != 0) return Id{*it * page_size + std::countr_zero(rows)};
    }
    return std::nullopt;
  }

  page& own(std::shared_ptr<page>& shared, std::uint64_t number) {
    if (shared.use_count() > 1) shared = std::make_shared<page>(*shared);
    // Orders our writes after the reads of a thread that has just let go of the page.
    std::atomic_thread_fence(std::memory_order_acquire);
    if (packs && !std::exchange(shared->is_listed, true)) changed_.push_back({number, now_});
    return *shared;
  }

  page& page_holding(Id id) {
    const auto found = pages_.find(page_of(id));
    invariant(found != pages_.end() && (found->second->used & bit_of(id)) != 0,
              "a record that is changed exists");
    return own(found->second, found->first);
  }

  void pack_changes_until(cluster_time last) {
    if constexpr (packs) {
      drop_unpacked();
      for (; !changed_.empty() && changed_.front().at <= last; changed_.pop_front()) {
        const auto found = pages_.find(changed_.front().number);
        if (found == pages_.end() || !found->second->is_listed) continue;
        page& target = own(found->second, found->first);
        std::array<const Record*, page_size> settled{};
        for (std::uint64_t left = target.open; left != 0; left &= left - 1) {
          const Record* row = target.row(std::countr_zero(left)).get();
          if (row->is_settled()) settled[std::countr_zero(left)] = row;
        }
        target.close(target.packed.repack(target.used & ~target.open, settled));
        target.is_listed = false;
      }
    }
  }

  absl::flat_hash_map<std::uint64_t, std::shared_ptr<page>> pages_;
  absl::btree_set<std::uint64_t> in_order_;
  std::size_t size_ = 0;
  std::deque<change> changed_;  ///< The pages that `pack` has yet to see, oldest first.
  cluster_time now_{};
  mutable unpacked_rows unpacked_;
};

}  // namespace greenroom
