#pragma once

#include <memory>
#include <utility>

#include "actors/ports/journal.hpp"
#include "tests/processes/eventually.hpp"

namespace greenroom {

/// Uses a journal as a node does: it repeats a call that fails, since on a busy machine any call
/// may time out. It throws only after a minute of failures.
class patient_journal final : public journal {
public:
  explicit patient_journal(std::shared_ptr<journal> connection)
      : connection_{std::move(connection)} {}

  /// Whether these bytes are now at that position.
  bool append(journal_position position, std::string_view bytes) override {
    bool taken = false;
    insist([&] { taken = connection_->append(position, bytes); });
    if (taken || read(1).head < position) return taken;
    const journal_page there = read(position);
    return !there.batches.empty() && there.batches.front() == bytes;
  }

  journal_page read(journal_position first) override {
    journal_page page;
    insist([&] { page = connection_->read(first); });
    return page;
  }

  /// From `first` to the head, or to the first batch that is missing.
  std::vector<std::string> read_all(journal_position first) {
    std::vector<std::string> all;
    for (auto page = read(first); !page.batches.empty(); page = read(first + all.size())) {
      all.insert(all.end(), page.batches.begin(), page.batches.end());
    }
    return all;
  }

  void save_part(journal_position snapshot, std::uint32_t part, std::string_view bytes) override {
    insist([&] { connection_->save_part(snapshot, part, bytes); });
  }

  bool save_manifest(const snapshot_manifest& manifest) override {
    bool listed = false;
    insist([&] { listed = connection_->save_manifest(manifest); });
    return listed;
  }

  void drop_unfinished(journal_position position) override {
    insist([&] { connection_->drop_unfinished(position); });
  }

  std::vector<snapshot_manifest> manifests() override {
    std::vector<snapshot_manifest> all;
    insist([&] { all = connection_->manifests(); });
    return all;
  }

  std::optional<std::string> load_part(journal_position snapshot, std::uint32_t part) override {
    std::optional<std::string> bytes;
    insist([&] { bytes = connection_->load_part(snapshot, part); });
    return bytes;
  }

  void trim(journal_position position) override {
    insist([&] { connection_->trim(position); });
  }

  journal_space space() override {
    journal_space found;
    insist([&] { found = connection_->space(); });
    return found;
  }

  void check_rights() override {
    insist([&] { connection_->check_rights(); });
  }

private:
  template <class Call>
  static void insist(Call call) {
    std::string cause;
    const bool done = eventually([&] {
      try {
        call();
        return true;
      } catch (const journal_error& error) {
        cause = error.what();
        return false;
      }
    });
    if (!done) throw journal_error{cause};
  }

  std::shared_ptr<journal> connection_;
};

}  // namespace greenroom
