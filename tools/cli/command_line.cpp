#include "tools/cli/command_line.hpp"

#include <csignal>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "messages/envelope.hpp"
#include "node/journal/postgres_journal.hpp"
#include "node/journal/sqlite_journal.hpp"
#include "node/system/input_error.hpp"
#include "tools/cli/commands.hpp"

namespace greenroom {
namespace {

enum exit_status : int { exit_done = 0, exit_failed = 1, exit_bad_input = 2 };

std::string version_text() {
  return fmt::format(
      "greenroom {}\n"
      "format {} of batches, snapshots and links between nodes\n"
      "layout {} of SQLite journals\n"
      "layout {} of PostgreSQL journals",
      GREENROOM_VERSION, format_version, sqlite_layout, postgres_layout);
}

/// An error quotes the arguments that it did not expect, such as the URL after a mistyped flag.
std::string without_credentials(const std::string& message) {
  std::vector<std::string> words = absl::StrSplit(message, ' ');
  for (std::string& word : words) {
    const bool has_password =
        absl::StrContains(word, '@') || absl::StrContains(absl::AsciiStrToLower(word), "password=");
    const std::size_t start = word.find_first_of(":=");
    if (has_password && start != std::string::npos)
      word.replace(start + 1, word.find('\n') - start - 1, "***");
  }
  return absl::StrJoin(words, " ");
}

exit_status parse_and_run(int argc, char** argv) {
  CLI::App app{"Greenroom: a self-hosted, distributed game matchmaker.", "greenroom"};
  app.set_version_flag("--version", version_text());
  app.require_subcommand(1);
  app.failure_message([](const CLI::App* subcommand, const CLI::Error& error) {
    return without_credentials(CLI::FailureMessage::simple(subcommand, error));
  });
  add_serve_command(app);
  add_check_command(app);
  add_simulate_command(app);
  add_trace_command(app);
  add_ratings_command(app);
  add_demo_command(app);
  add_example_server_command(app);
  add_load_command(app);
  add_status_command(app);
  add_explain_command(app);
  add_queue_command(app);
  add_tickets_command(app);
  add_player_command(app);
  add_rules_command(app);
  add_drain_command(app);
  add_backup_command(app);
  add_restore_command(app);
  add_token_command(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_done : exit_bad_input;
  }
  return exit_done;
}

exit_status report_failure(const std::exception& error, exit_status status) {
  std::fprintf(stderr, "greenroom: %s\n", error.what());
  return status;
}

}  // namespace

int run_command_line(int argc, char** argv) {
  // A write past the limit on the size of a file then fails, as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return parse_and_run(argc, argv);
  } catch (const input_error& error) {
    return report_failure(error, exit_bad_input);
  } catch (const std::exception& error) {
    return report_failure(error, exit_failed);
  }
}

}  // namespace greenroom
