#pragma once

#include <map>
#include <utility>

#include "actors/ports/journal.hpp"

namespace greenroom {

/// The simulation's journal. It fails only past its `limit`, and is its own connection.
class memory_journal final : public journal {
public:
  bool append(journal_position position, std::string_view bytes) override {
    if (position != head_ + 1) return false;
    make_room_for(bytes);
    batches_.emplace(++head_, bytes);
    return true;
  }

  journal_page read(journal_position first) override {
    constexpr std::size_t page_size = 16;
    journal_page page{.head = head_};
    for (auto it = batches_.find(first); it != batches_.end(); ++it) {
      if (page.batches.size() == page_size || it->first != first + page.batches.size()) break;
      page.batches.push_back(it->second);
    }
    return page;
  }

  void save_part(journal_position snapshot, std::uint32_t part, std::string_view bytes) override {
    make_room_for(bytes);
    parts_[{snapshot, part}] = bytes;
  }

  bool save_manifest(const snapshot_manifest& manifest) override {
    for (std::uint32_t part = 0; part < manifest.parts; ++part) {
      if (!parts_.contains({manifest.position, part})) return false;
    }
    manifests_[manifest.position] = manifest;
    return true;
  }

  void drop_unfinished(journal_position position) override {
    std::erase_if(parts_, [&](const auto& part) {
      return part.first.first < position && !manifests_.contains(part.first.first);
    });
  }

  std::vector<snapshot_manifest> manifests() override {
    std::vector<snapshot_manifest> all;
    all.reserve(manifests_.size());
    for (const auto& [position, manifest] : manifests_) all.push_back(manifest);
    return all;
  }

  std::optional<std::string> load_part(journal_position snapshot, std::uint32_t part) override {
    const auto found = parts_.find({snapshot, part});
    return found == parts_.end() ? std::nullopt : std::optional{found->second};
  }

  void trim(journal_position position) override {
    manifests_.erase(manifests_.begin(), manifests_.lower_bound(position));
    parts_.erase(parts_.begin(), parts_.lower_bound({position, 0}));
    batches_.erase(batches_.begin(), batches_.lower_bound(position));
  }

  journal_space space() override {
    journal_space found{.limit = limit};
    for (const auto& [position, bytes] : batches_) found.used += bytes.size();
    for (const auto& [place, bytes] : parts_) found.used += bytes.size();
    return found;
  }

  std::uint64_t limit = UINT64_MAX;
  bool has_overflowed = false;

  /// What is stored, for tests to look at or damage.
  std::map<journal_position, std::string>& batches() { return batches_; }
  std::map<std::pair<journal_position, std::uint32_t>, std::string>& parts() { return parts_; }

private:
  void make_room_for(std::string_view bytes) {
    if (limit == UINT64_MAX || space().used + bytes.size() <= limit) return;
    has_overflowed = true;
    throw journal_error{"it is full"};
  }

  journal_position head_ = 0;
  std::map<journal_position, std::string> batches_;
  std::map<std::pair<journal_position, std::uint32_t>, std::string> parts_;
  std::map<journal_position, snapshot_manifest> manifests_;
};

}  // namespace greenroom
