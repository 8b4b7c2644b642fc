#pragma once

#include <random>

#include "node/journal/postgres_address.hpp"

namespace greenroom {

/// The arrangement of tables that this build makes. It refuses a schema with a later one.
inline constexpr std::uint64_t postgres_layout = 1;

/// The journal in a schema of a PostgreSQL database.
///
/// The head is the last row of `batches`, which a trim empties and never deletes. No row is updated
/// at an append, so a long transaction elsewhere in the database cannot slow appends down.
///
/// A failover can lose the end of the journal. So each batch has a random tag, and each call checks
/// that the last one that this connection saw is still there. If it is not, the journal is marked,
/// and refuses every node from then on.
class postgres_journal final : public journal {
public:
  /// The server is not contacted before the first call. With `is_only_read`, no table is made, and
  /// a journal that has lost its end can be read.
  postgres_journal(const postgres_address& address, bool is_only_read);

  bool append(journal_position position, std::string_view bytes) override;
  journal_page read(journal_position first) override;
  void save_part(journal_position snapshot, std::uint32_t part, std::string_view bytes) override;
  bool save_manifest(const snapshot_manifest& manifest) override;
  void drop_unfinished(journal_position position) override;
  std::vector<snapshot_manifest> manifests() override;
  std::optional<std::string> load_part(journal_position snapshot, std::uint32_t part) override;
  void trim(journal_position position) override;
  /// What this journal holds, against the address's quota.
  journal_space space() override;

private:
  struct tagged_position {
    journal_position position = 0;
    std::uint64_t tag = 0;
  };

  /// In `sql`, `@` stands for the schema.
  postgres_rows run(std::string_view sql,
                    std::initializer_list<postgres_connection::parameter> values = {});
  void prepare_tables();
  void delete_in_slices(std::string_view sql, journal_position below, std::uint64_t slice);
  [[noreturn]] void refuse_as_lost(journal_position acknowledged);

  postgres_connection server_;
  std::string name_;
  std::string schema_;
  std::uint64_t quota_;
  bool is_only_read_;
  bool has_tables_ = false;
  tagged_position last_seen_;
  std::mt19937_64 tags_{std::random_device{}()};
};

}  // namespace greenroom
