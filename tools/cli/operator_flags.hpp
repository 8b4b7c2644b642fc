#pragma once

#include <string>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "tools/cli/ca_flag.hpp"
#include "tools/cli/operator_client.hpp"

namespace greenroom {

/// Adds a subcommand that has the flags of `operator_options`.
inline CLI::App* add_operator_command(CLI::App& app, const std::string& name,
                                      const std::string& help, operator_options& options) {
  CLI::App* subcommand = app.add_subcommand(name, help);
  subcommand->add_option("--url", options.url, "The node to ask")
      ->type_name("URL")
      ->envname("GREENROOM_URL")
      ->capture_default_str();
  subcommand->add_option("--token", options.token, "Left out, one is minted from GREENROOM_SECRET")
      ->type_name("TOKEN")
      ->envname("GREENROOM_TOKEN");
  add_ca_option(*subcommand, options.ca);
  subcommand->add_flag("--json", options.json, "Print the node's answer as JSON");
  return subcommand;
}

/// JSON is printed in ASCII, because it may hold controls beyond those that it has to escape.
inline void show_answer(const operator_options& options, const nlohmann::json& answer,
                        void (*print)(const nlohmann::json&)) {
  options.json ? fmt::print("{}\n", answer.dump(-1, ' ', true)) : print(answer);
}

}  // namespace greenroom
