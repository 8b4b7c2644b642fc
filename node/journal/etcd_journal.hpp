#pragma once

#include <chrono>
#include <string>

#include "actors/ports/journal.hpp"
#include "node/journal/etcd_client.hpp"

namespace greenroom {

/// The journal across machines. Its keys, with numbers padded so that they sort:
///
///     /PREFIX/head                    the head, in decimal
///     /PREFIX/batches/POSITION        a batch
///     /PREFIX/manifests/POSITION      a snapshot's number of parts, in decimal
///     /PREFIX/parts/POSITION/PART     a part of a snapshot
///
/// `trim` compacts the history of the whole etcd, which therefore has to be Greenroom's own.
class etcd_journal final : public journal {
public:
  etcd_journal(etcd_client client, std::string_view prefix);

  bool append(journal_position position, std::string_view bytes) override;
  journal_page read(journal_position first) override;
  void save_part(journal_position snapshot, std::uint32_t part, std::string_view bytes) override;
  bool save_manifest(const snapshot_manifest& manifest) override;
  void drop_unfinished(journal_position position) override;
  std::vector<snapshot_manifest> manifests() override;
  std::optional<std::string> load_part(journal_position snapshot, std::uint32_t part) override;
  void trim(journal_position position) override;
  /// Of the whole etcd, against its quota.
  journal_space space() override;
  void check_rights() override;

private:
  [[nodiscard]] std::string key(std::string_view table, journal_position position) const;
  [[nodiscard]] std::string part_key(journal_position snapshot, std::uint32_t part) const;
  [[nodiscard]] nlohmann::json below(std::string_view table, journal_position end) const;
  [[nodiscard]] std::uint64_t number_in(std::string_view text) const;
  [[nodiscard]] nlohmann::json parts_of(journal_position snapshot) const;
  [[nodiscard]] bool append_after_head(journal_position position, std::string_view bytes);
  void trim_batches(journal_position end);
  void compact(const nlohmann::json& revision);
  void lift_space_alarm();

  etcd_client etcd_;
  std::string root_;
  std::string head_key_;
  std::uint64_t page_batches_;  ///< How many the next read asks for, going by the last one's sizes.

  std::uint64_t quota_ = 0;
  std::chrono::steady_clock::time_point read_quota_at_;
  std::chrono::steady_clock::time_point lift_alarm_at_;
  std::string defragmented_revision_;
};

}  // namespace greenroom
