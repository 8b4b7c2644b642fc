#include <csignal>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "tests/processes/eventually.hpp"
#include "tests/processes/programs.hpp"

namespace greenroom {
namespace {

/// A demo whose files all go into one folder.
struct watched_demo {
  watched_demo(const std::string& flag, const std::string& length)
      : command{{greenroom_program(), "demo", flag, "--for", length},
                {{"TMPDIR", files.path()}, {"PATH", etcd_program().parent_path()}}} {}

  /// Waits until it has shown a duel and a hall, and returns how many servers it runs.
  [[nodiscard]] std::size_t wait_for_matches() {
    REQUIRE(eventually([&] {
      const std::string shown = command.output_so_far();
      return absl::StrContains(shown, "\nduel ") && absl::StrContains(shown, "\nhall ");
    }));
    servers = absl::StrSplit(children(), ' ', absl::SkipEmpty{});
    return servers.size();
  }

  [[nodiscard]] std::string children() {
    return contents_of(fmt::format("/proc/{0}/task/{0}/children", command.process().pid()));
  }

  /// Of those that it ran. One that has ended, but that nobody has waited for, has no command line.
  [[nodiscard]] bool left_processes() const {
    return std::ranges::any_of(servers, [](const std::string& pid) {
      return !contents_of("/proc/" + pid + "/cmdline").empty();
    });
  }

  [[nodiscard]] bool left_files() const { return !std::filesystem::is_empty(files.path()); }

  temporary_folder files;
  running_command command;
  std::vector<std::string> servers;
};

}  // namespace

TEST_CASE("the demo ends by itself, with a report, and leaves no file behind") {
  watched_demo demo{GENERATE("--nodes=1", "--postgres"), "1s"};

  const command_result result = demo.command.finish();

  CHECK(result.status == 0);
  CHECK_THAT(result.output, Catch::Contains("double booked"));
  CHECK_FALSE(demo.left_files());
}

TEST_CASE("the demo shows duels and halls on etcd, and leaves nothing behind after Ctrl-C") {
  watched_demo demo{"--etcd", "1h"};
  CHECK(demo.wait_for_matches() == 7);

  demo.command.process().signal(SIGINT);

  CHECK(demo.command.finish().status == 0);
  CHECK_FALSE(demo.left_processes());
  CHECK_FALSE(demo.left_files());
}

TEST_CASE("the demo shows the whole life of a match, and of a party") {
  watched_demo demo{"--nodes=1", "1h"};

  for (const char* step :
       {"ready check", "server 127.0.0.1:", "left the server", "backfill: now",
        "won; ratings:", "make a party", "raid together", "sam against tia, and uma watches"}) {
    CAPTURE(step);
    CHECK(eventually([&] { return absl::StrContains(demo.command.output_so_far(), step); }));
  }
}

TEST_CASE("the demo's nodes do not outlive it, even if it is killed") {
  watched_demo demo{"--nodes=3", "1h"};
  CHECK(demo.wait_for_matches() == 4);

  demo.command.process().signal(SIGKILL);

  CHECK(eventually([&] { return !demo.left_processes(); }));
}

}  // namespace greenroom
