// `rules show` and `rules apply`, which ask a node.

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <memory>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "core/hidden_passwords.hpp"
#include "node/config/rules_file.hpp"
#include "node/config/rules_text.hpp"
#include "node/system/input_error.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/operator_flags.hpp"

namespace greenroom {
namespace {

struct apply_options {
  operator_options node;
  std::string file;
  bool dry_run = false;
  bool yes = false;
};

void show_rules(const operator_options& options) {
  const std::string answer = operator_client{options}.call("GET", "/v1/rules");
  if (options.json) return fmt::print("{}", answer);
  const auto in_force = nlohmann::json::parse(answer);
  fmt::print("# Version {} of the rules.\n{}", in_force.at("version").dump(),
             in_force.at("text").get<std::string>());
}

std::string describe_difference(const rule_difference& change) {
  if (change.before.empty()) return fmt::format("+ {} = {}", change.key, change.after);
  if (change.after.empty()) return fmt::format("- {} = {}", change.key, change.before);
  return fmt::format("- {0} = {1}\n+ {0} = {2}", change.key, change.before, change.after);
}

/// Prints what would change, and returns whether anything would.
bool show_differences(std::FILE* told, const std::string& in_force, const rulebook& wanted) {
  try {
    const std::vector changes = differences(parse_rules(in_force, "the rules in force"), wanted);
    for (const rule_difference& change : changes)
      fmt::print(told, "{}\n", describe_difference(change));
    return !changes.empty();
  } catch (const input_error& error) {
    // Another release has stored them. They are not the wanted ones, which this one has read.
    fmt::print(told, "All of the rules would be replaced, since this release cannot read {}\n",
               error.what());
    return true;
  }
}

/// A script has nobody to ask, and has said what it wants by running the command.
bool is_confirmed() {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return true;
  fmt::print(stderr, "Apply this to the whole cluster? [y/N] ");
  std::string typed;
  std::getline(std::cin, typed);
  const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(typed));
  return word == "y" || word == "yes";
}

void say_version(std::FILE* told, const std::string& before, const std::string& now) {
  if (now != before) return fmt::print(told, "Version {} of the rules is in force.\n", now);
  fmt::print(told, "These rules are in force already, as version {}.\n", now);
}

void apply_rules_file(const apply_options& options) {
  const rulebook wanted = read_rules(options.file);
  operator_client node{options.node};
  std::string answer = node.call("GET", "/v1/rules");
  const auto in_force = nlohmann::json::parse(answer);
  const std::string version = in_force.at("version").dump();
  const rulebook shown = with_passwords_hidden(wanted);

  std::FILE* const told = options.node.json ? stderr : stdout;
  const bool differs = show_differences(told, in_force.at("text"), shown);
  std::fflush(told);
  // A node never shows a password, so only the node can tell whether one has changed.
  const bool has_password = shown != wanted;
  if (!differs && !has_password) {
    say_version(told, version, version);
  } else if (options.dry_run) {
    if (has_password) fmt::print(told, "Passwords are not shown, and were not compared.\n");
    fmt::print(told, "Nothing was changed: version {} stays in force.\n", version);
  } else {
    if (!options.yes && !is_confirmed()) throw std::runtime_error{"nothing was changed"};
    // With the version, the cluster refuses if the difference that was shown no longer holds.
    const nlohmann::json request{{"text", print_rules(wanted)},
                                 {"version", in_force.at("version")}};
    answer = node.call("PUT", "/v1/rules", request.dump());
    say_version(told, version, nlohmann::json::parse(answer).at("version").dump());
  }
  if (options.node.json) fmt::print("{}", answer);
}

}  // namespace

void add_rules_command(CLI::App& app) {
  CLI::App* rules =
      app.add_subcommand("rules", "Show or change the rules of a cluster, or import some");
  rules->require_subcommand(1);

  const auto shown = std::make_shared<operator_options>();
  add_operator_command(*rules, "show", "Print the rules in force, as a configuration", *shown)
      ->callback([shown] { show_rules(*shown); });

  const auto options = std::make_shared<apply_options>();
  CLI::App* apply = add_operator_command(
      *rules, "apply", "Show what a configuration would change, and put it in force",
      options->node);
  apply->add_option("file", options->file, "The configuration")->type_name("FILE")->required();
  apply->add_flag("--dry-run", options->dry_run, "Only show the difference");
  apply->add_flag("-y,--yes", options->yes, "Do not ask, even on a terminal");
  apply->footer(
      "On a terminal it asks first. Waiting tickets keep their age, and those that the new rules\n"
      "cannot serve end with a reason.");
  apply->callback([options] { apply_rules_file(*options); });

  add_import_command(*rules);
}

}  // namespace greenroom
