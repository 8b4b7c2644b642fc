#pragma once

#include <string>

#include <CLI/CLI.hpp>

namespace greenroom {

/// For every command that calls a node.
inline void add_ca_option(CLI::App& subcommand, std::string& ca) {
  subcommand
      .add_option("--ca", ca,
                  "Who signed an https:// node's certificate; by default the system's authorities")
      ->type_name("FILE")
      ->envname("GREENROOM_CA");
}

}  // namespace greenroom
