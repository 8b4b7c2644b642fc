#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "node/journal/open_journal.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/duration_flag.hpp"
#include "tools/demo/demo_arena.hpp"
#include "tools/demo/demo_friends.hpp"
#include "tools/load/generated_players.hpp"
#include "tools/load/load_report.hpp"
#include "tools/local/local_cluster.hpp"
#include "tools/local/local_etcd.hpp"
#include "tools/local/local_postgres.hpp"
#include "tools/terminal/interruption.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

constexpr std::string_view demo_rules = R"([modes.duel]
window = { start = 50, step = 50, every = "1s", max = 300 }

[modes.live]
kind = "hall"
size = 5
same = ["play"]
bands = { power = [150000] }
min_stay = "0s"
)";

constexpr duration between_demo_players = 100ms;
/// Three players in five go to the halls, which take more to fill.
constexpr std::array<bool, 5> goes_to_hall{true, false, true, false, true};
constexpr std::array<std::string_view, 12> demo_names{"ana", "ben", "cho", "dev", "eli", "fay",
                                                      "gus", "hal", "ida", "jun", "kai", "lea"};
constexpr std::string_view demo_game_length = "3s";
constexpr int most_demo_nodes = 16;

struct demo_options {
  int nodes = 3;
  std::string length = "30s";
  bool etcd = false;
  bool postgres = false;
};

std::filesystem::path this_program() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

/// In a checkout it is where scripts/demo unpacks it, and otherwise on the PATH.
std::filesystem::path find_etcd() {
  const char* path = std::getenv("PATH");
  std::vector<std::string> folders = absl::StrSplit(path != nullptr ? path : "", ':');
  folders.insert(folders.begin(), this_program().parent_path() / "tools/usr/bin");
  for (const std::filesystem::path folder : folders) {
    if (access((folder / "etcd").c_str(), X_OK) == 0) return absolute(folder / "etcd");
  }
  throw std::runtime_error{
      "--etcd needs the program etcd on the PATH; Debian has it in the package etcd-server"};
}

/// In a checkout it is where scripts/demo unpacks it, and otherwise where Debian installs it.
std::filesystem::path find_postgres() {
  for (const std::filesystem::path& root :
       {this_program().parent_path() / "tools/postgres", std::filesystem::path{"/"}}) {
    if (!local_postgres::programs_under(root).empty()) return root;
  }
  throw std::runtime_error{
      "--postgres needs a server under /usr/lib/postgresql; Debian has it in the package "
      "postgresql"};
}

void say(std::string_view text) {
  fmt::print("{}\n", text);
  std::fflush(stdout);
}

void introduce(local_cluster& cluster) {
  text_table nodes{{"node", "url", "process"}};
  for (std::size_t index = 0; index < cluster.size(); ++index) {
    local_server& node = cluster.node(index);
    nodes.add({node.name(), cluster.url(index), std::to_string(node.process().pid())});
  }
  say(fmt::format("\n{}\nThe journal is {}", nodes.to_string(),
                  journal_name(cluster.journal_url())));
  say(fmt::format("From another terminal, try: greenroom status --url {}", cluster.url(0)));
  say(fmt::format("The dashboard is at {}/", cluster.url(0)));
  if (cluster.size() > 1) say("Or kill one of those processes, and see the matches go on.");
  say("Lines that begin with \"game\" follow whole matches on the example game server.");
  say("Those with \"pals\" follow three friends through a party and a custom game.");
  say(fmt::format("\n{:<4}  {:<9}  {:>6}  {}", "", "match", "waited", "players"));
}

void show_match(const client::ticket& ticket) {
  // Every ticket of a match reports it, so only its first player's is shown.
  if (!ticket.match || ticket.match->teams.front().players.front().ticket_id != ticket.id) return;
  std::vector<std::string> teams;
  for (const client::team& team : ticket.match->teams) {
    std::vector<std::string> players;
    players.reserve(team.players.size());
    for (const client::seat& player : team.players) {
      players.push_back(player.idol.empty()
                            ? fmt::format("{} ({})", player.id, player.rating.value_or(0))
                            : fmt::format("{} as {}", player.id, player.idol));
    }
    teams.push_back(fmt::to_string(fmt::join(players, ", ")));
  }
  say(fmt::format("{:<4}  {:<9}  {:4.1f} s  {}", teams.size() == 1 ? "hall" : "duel",
                  ticket.match->id, to_seconds(ticket.waited), fmt::join(teams, " against ")));
}

void show_arena_news(const std::string& match, const std::string& news) {
  say(fmt::format("{:<4}  {:<9}  {:6}  {}", "game", match, "", news));
}

void show_friends_news(const std::string& news) {
  say(fmt::format("{:<4}  {:<9}  {:6}  {}", "pals", "", "", news));
}

auto demo_players(duration length) {
  return [length, players = generated_players{std::random_device{}()},
          number = std::size_t{0}]() mutable -> std::optional<planned_ticket> {
    const duration at = number * between_demo_players;
    if (at >= length) return std::nullopt;
    const std::string name =
        fmt::format("{}{}", demo_names[number % demo_names.size()], number / demo_names.size() + 1);
    return planned_ticket{at, goes_to_hall[number++ % goes_to_hall.size()]
                                  ? players.for_hall("live", name)
                                  : players.rated("duel", name)};
  };
}

void run_demo(const demo_options& options) {
  const duration length = read_duration_flag("--for", options.length);
  catch_interruptions();
  std::string journal;
  std::optional<local_postgres> postgres;
  if (options.postgres) {
    const std::filesystem::path root = find_postgres();
    say("Starting PostgreSQL on loopback.");
    journal = postgres.emplace(root).journal_url();
  }
  std::optional<local_etcd> etcd;
  if (options.etcd) {
    const std::filesystem::path program = find_etcd();
    say("Starting three etcd members on loopback.");
    journal = etcd.emplace(program).journal_url();
  }
  if (asked_to_stop()) return;
  say(fmt::format("Starting {} on loopback, for {}. Ctrl-C stops everything.",
                  options.nodes == 1 ? "one node" : fmt::format("{} nodes", options.nodes),
                  options.length));
  const reserved_port game_port;
  local_cluster cluster{
      this_program(),
      {.config = fmt::format("{}{}{}", demo_rules, friends_rules, arena_rules(game_port.address())),
       .nodes = static_cast<std::size_t>(options.nodes),
       .journal = journal}};
  const child_process game_server{
      {.arguments = {this_program(), "example-server", "--listen=" + game_port.address(),
                     fmt::format("--url={}", fmt::join(cluster.urls(), ",")),
                     fmt::format("--game={}", demo_game_length)}}};
  introduce(cluster);

  std::optional<demo_arena> arena{std::in_place, cluster.urls(), show_arena_news};
  std::jthread friends = play_as_friends(cluster.urls(), show_friends_news);
  const load_outcome result =
      run_load({.urls = cluster.urls(),
                .next_ticket = demo_players(length),
                .sockets = cluster.size(),
                .patience = 15s,
                .carry_on = [](const audit_counts&) { return !asked_to_stop(); },
                .ended = show_match});
  friends = {};
  arena.reset();
  fmt::print("\n{}", load_report_text(result));
  require_clean_run(result);
}

}  // namespace

void add_demo_command(CLI::App& app) {
  const auto options = std::make_shared<demo_options>();
  CLI::App* demo = app.add_subcommand("demo", "Run a local cluster with generated players");
  demo->add_option("--nodes", options->nodes, "How many nodes to start")
      ->type_name("N")
      ->check(CLI::Range(1, most_demo_nodes))
      ->capture_default_str();
  demo->add_option("--for", options->length, "How long players keep coming")
      ->type_name("DURATION")
      ->capture_default_str();
  CLI::Option* etcd = demo->add_flag("--etcd", options->etcd,
                                     "Keep the journal in three etcd members, not in SQLite");
  demo->add_flag("--postgres", options->postgres, "Keep it in a PostgreSQL server")->excludes(etcd);
  demo->footer(
      "It shows duels and five-player halls as they form, and whole matches: ready check, server,\n"
      "a leaver, backfill, result and ratings; and a party, with a custom game. The nodes and the\n"
      "example game server are real processes on free ports of loopback, and nothing is left "
      "behind.");
  demo->callback([options] { run_demo(*options); });
}

}  // namespace greenroom
