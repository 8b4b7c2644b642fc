#include <memory>

#include <CLI/CLI.hpp>

#include "examples/game_server.hpp"
#include "node/net/address.hpp"
#include "node/system/http_client.hpp"
#include "node/system/input_error.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/duration_flag.hpp"

namespace greenroom {
namespace {

struct example_server_options {
  std::vector<std::string> urls{"http://127.0.0.1:7400"};
  std::string listen = "127.0.0.1:9000";
  std::string game_length = "10s";
};

void run_example_server(const example_server_options& options) {
  const host_and_port address = parse_address(options.listen);
  if (address.port == 0) throw input_error{"--listen needs a port, which the rules can name"};
  example::game_options game{.host = address.host,
                             .port = address.port,
                             .game_length = read_duration_flag("--game", options.game_length)};
  for (const std::string& url : options.urls) {
    const auto parts = parse_http_url(url.find("://") == std::string::npos ? "http://" + url : url);
    if (!parts) throw input_error{"--url takes nodes' addresses, such as http://127.0.0.1:7400"};
    game.nodes.push_back(parts->origin);
  }
  example::run_game_server(game);
}

}  // namespace

void add_example_server_command(CLI::App& app) {
  const auto options = std::make_shared<example_server_options>();
  CLI::App* subcommand = app.add_subcommand(
      "example-server", "Run the example allocator and game server, to try a match's whole life");
  subcommand->add_option("--url", options->urls, "The nodes to report to")
      ->type_name("URL[,URL...]")
      ->delimiter(',')
      ->envname("GREENROOM_URL")
      ->capture_default_str();
  subcommand
      ->add_option("--listen", options->listen, "Where it listens, and where players are sent")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  subcommand
      ->add_option("--game", options->game_length, "From the first player's joining to the result")
      ->type_name("DURATION")
      ->capture_default_str();
  subcommand->footer("configs/servers.toml has a mode that uses it. Its source is in examples/.");
  subcommand->callback([options] { run_example_server(*options); });
}

}  // namespace greenroom
