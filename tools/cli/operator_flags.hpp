#pragma once

#include <string>

#include <CLI/CLI.hpp>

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

}  // namespace greenroom
