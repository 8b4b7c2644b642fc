#pragma once

#include <filesystem>

#include "actors/ports/journal.hpp"
#include "node/journal/sqlite_checkpointer.hpp"
#include "node/journal/sqlite_connection.hpp"

namespace greenroom {

/// The arrangement of tables that this build makes. It refuses a file with a later one.
inline constexpr std::uint64_t sqlite_layout = 1;

/// The embedded journal: one file, which the processes of one machine can share.
///
/// The head has a row of its own, so that neither a trim nor a lost batch can move it back.
class sqlite_journal final : public journal {
public:
  /// Throws `input_error`, leaving the file as it was, if it is not a journal that this build
  /// reads.
  explicit sqlite_journal(const std::filesystem::path& file, bool must_exist = false);

  bool append(journal_position position, std::string_view bytes) override;
  journal_page read(journal_position first) override;
  void save_part(journal_position snapshot, std::uint32_t part, std::string_view bytes) override;
  bool save_manifest(const snapshot_manifest& manifest) override;
  void drop_unfinished(journal_position position) override;
  std::vector<snapshot_manifest> manifests() override;
  std::optional<std::string> load_part(journal_position snapshot, std::uint32_t part) override;
  void trim(journal_position position) override;
  /// The limit is what the disk has room for, or the process's limit on the size of a file.
  journal_space space() override;

private:
  void prepare_file(const std::filesystem::path& file);
  [[nodiscard]] bool is_blank(const std::filesystem::path& file);
  [[nodiscard]] journal_position head();
  /// One write that is not an append. Returns the number of rows that it changed.
  std::uint64_t write_between_appends(std::string_view sql,
                                      std::initializer_list<sqlite_connection::parameter> values);

  void delete_in_slices(std::string_view table, std::string_view condition, journal_position below,
                        std::uint64_t slice);

  sqlite_connection database_;
  sqlite_checkpointer checkpointer_;
};

}  // namespace greenroom
