// `rules import`.

#include <cstdio>
#include <memory>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "node/config/rules_file.hpp"
#include "tools/cli/commands.hpp"
#include "tools/flexmatch/import.hpp"

namespace greenroom {
namespace {

struct import_flags {
  std::string from;
  std::string file;
  flexmatch::import_options options;
  bool approximate = false;
};

void import_rules(const import_flags& flags) {
  const flexmatch::imported result =
      flexmatch::import_rule_set(read_rules_text(flags.file), flags.file, flags.options);
  std::string differences;
  for (const auto& [part, why] : result.differences)
    differences += fmt::format("\n  {}: {}", part, why);
  if (result.configuration.empty())
    throw std::runtime_error{flags.file + " cannot be imported." + differences};
  if (!differences.empty() && !flags.approximate) {
    throw std::runtime_error{fmt::format("{} cannot be imported exactly. With --approximate:{}",
                                         flags.file, differences)};
  }

  fmt::print("{}", result.configuration);
  if (std::fflush(stdout) != 0) throw std::runtime_error{"the configuration could not be written"};
  if (!differences.empty())
    fmt::print(stderr, "The configuration differs from the rule set:{}\n", differences);
  if (result.lacks_regions) {
    fmt::print(stderr,
               "The rule set limits latency, and names no regions. Give them with --regions, or "
               "players must send their latency under \"default\".\n");
  }
}

}  // namespace

void add_import_command(CLI::App& rules) {
  const auto flags = std::make_shared<import_flags>();
  CLI::App* import = rules.add_subcommand(
      "import", "Print a configuration that allows the matches that a FlexMatch rule set does");
  import->add_option("--from", flags->from, "Whose rules they are")
      ->check(CLI::IsMember({"flexmatch"}, CLI::ignore_case))
      ->required();
  import->add_option("file", flags->file, "The rule set")->type_name("FILE")->required();
  import->add_option("--mode", flags->options.mode, "The name of the mode to make")
      ->type_name("NAME")
      ->required();
  import
      ->add_option("--regions", flags->options.regions,
                   "The regions under which players give their latency")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  import->add_flag("--approximate", flags->approximate,
                   "If it cannot be exact, print the nearest, with each difference as a comment");
  import->footer(
      "It needs no node. The exit status is 1 if it cannot be exact, and 2 if the rule set is not "
      "valid.\n\n"
      "  greenroom rules import --from flexmatch rules.json --mode ranked --regions eu,us > "
      "greenroom.toml");
  import->callback([flags] { import_rules(*flags); });
}

}  // namespace greenroom
