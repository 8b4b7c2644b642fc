// `backup` and `restore`.

#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <random>
#include <system_error>

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "core/ledger/restore.hpp"
#include "node/system/input_error.hpp"
#include "tools/backup/backup_file.hpp"
#include "tools/backup/replay.hpp"
#include "tools/backup/restore.hpp"
#include "tools/backup/retrying.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/journal_flags.hpp"

namespace greenroom {
namespace {

struct backup_options {
  journal_options journal{.must_exist = true};
  std::string out;
  bool last_good = false;
};

struct restore_options {
  journal_options journal;
  std::string file;
  bool rules_and_ratings = false;
};

std::string describe_contents(const ledger_state& state) {
  return fmt::format("version {} of the rules; ratings: {}, matches: {}, tickets: {}",
                     state.rules->version, state.ratings.size(), state.matches.size(),
                     state.tickets.size());
}

void back_up(const backup_options& options) {
  check_backup_target(options.out);
  const std::unique_ptr<journal> store = open_journal(options.journal);
  const auto began = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  auto [state, stopped_because, passed_over] = retrying([&] { return replay_journal(*store); });

  const journal_position position = state.mark.position;
  if (state.rules->version == 0) {
    if (!stopped_because.empty()) throw std::runtime_error{stopped_because};
    throw input_error{fmt::format("there is no journal at {}", journal_name(options.journal.url))};
  }
  if (!passed_over.empty())
    fmt::print(stderr, "Warning: {}. An older one was used.\n", passed_over);
  if (!stopped_because.empty() && !options.last_good) {
    throw std::runtime_error{
        fmt::format("{}. Nothing was written. With --last-good, the backup is of batch {}, and "
                    "lacks all that came after it",
                    stopped_because, position)};
  }
  if (!stopped_because.empty()) fmt::print(stderr, "Warning: {}.\n", stopped_because);

  const std::string contents = describe_contents(state);
  write_backup(options.out, {began, std::move(state)});
  fmt::print("Wrote and verified {}, as of batch {}: {}.\n", options.out, position, contents);
}

/// A service runs as the owner of its folder, and could not write a file that root had made there.
void give_to_owner_of_folder(const std::filesystem::path& file) {
  struct stat folder {};
  if (geteuid() != 0) return;
  if (stat(std::filesystem::absolute(file).parent_path().c_str(), &folder) != 0 ||
      chown(file.c_str(), folder.st_uid, folder.st_gid) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot hand over " + file.string()};
  }
}

ledger_state state_to_restore(ledger_state saved, bool only_rules_and_ratings) {
  std::random_device device;
  const auto entropy = std::uniform_int_distribution<std::uint64_t>{1}(device);
  if (only_rules_and_ratings) saved = rules_and_ratings_of(saved);
  try {
    return restored(std::move(saved), entropy);
  } catch (const broken_invariant& error) {
    throw std::runtime_error{fmt::format(
        "the backup's tickets do not fit together ({}). --rules-and-ratings leaves them out",
        error.what())};
  }
}

void restore(const restore_options& options) {
  auto [made_at, saved] = read_backup(options.file);
  const ledger_state state = state_to_restore(std::move(saved), options.rules_and_ratings);
  // The file has the seed of the signing key, and the allocators' passwords.
  umask(S_IWGRP | S_IRWXO);
  start_journal_from(*open_journal(options.journal), state);
  if (const auto file = journal_file_of(options.journal.url)) give_to_owner_of_folder(*file);
  fmt::print("Restored and verified the backup of {:%F %T} UTC: {}.\n",
             fmt::gmtime(std::chrono::system_clock::to_time_t(made_at)), describe_contents(state));
}

}  // namespace

void add_backup_command(CLI::App& app) {
  const auto options = std::make_shared<backup_options>();
  CLI::App* subcommand = app.add_subcommand("backup", "Copy a journal's state into one file");
  add_journal_flags(*subcommand, options->journal)->required();
  subcommand->add_option("--out", options->out, "The file; only an earlier backup is replaced")
      ->type_name("FILE")
      ->required();
  subcommand->add_flag("--last-good", options->last_good,
                       "If replay stops at a batch, save the state before it");
  subcommand->footer(
      "The cluster can go on running. The file is read back before it gets its name.");
  subcommand->callback([options] { back_up(*options); });
}

void add_restore_command(CLI::App& app) {
  const auto options = std::make_shared<restore_options>();
  CLI::App* subcommand = app.add_subcommand("restore", "Start an empty journal from a backup");
  add_journal_flags(*subcommand, options->journal)->required();
  subcommand->add_option("file", options->file, "What `greenroom backup` wrote")
      ->type_name("FILE")
      ->required();
  subcommand->add_flag("--rules-and-ratings", options->rules_and_ratings,
                       "Leave out tickets, matches, cooldowns and events");
  subcommand->footer(
      "The journal may be of another kind than the one that was saved. Tickets that were live "
      "expire\n"
      "with the reason `restored`, and halls end. Start the nodes afterwards.");
  subcommand->callback([options] { restore(*options); });
}

}  // namespace greenroom
