#include <cerrno>
#include <filesystem>
#include <fstream>
#include <memory>
#include <ranges>
#include <system_error>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "node/api/encoding.hpp"
#include "node/api/view_writers.hpp"
#include "node/commands/commands.hpp"
#include "node/config/rules_file.hpp"
#include "node/offline/simulation.hpp"
#include "node/system/input_error.hpp"
#include "node/system/progress_bar.hpp"

namespace greenroom {
namespace {

struct simulate_options {
  std::string config;
  std::string trace;
  std::string mode;
  std::string matches;
  bool json = false;
};

std::ofstream open_matches_file(const simulate_options& options) {
  for (const std::string& input : {options.config, options.trace}) {
    std::error_code no_such_file;
    if (std::filesystem::equivalent(options.matches, input, no_such_file)) {
      throw input_error{fmt::format("--matches would overwrite {}", input)};
    }
  }
  std::ofstream file{options.matches, std::ios::binary};
  if (!file) {
    throw input_error{fmt::format("cannot write {}: {}", options.matches,
                                  std::generic_category().message(errno))};
  }
  return file;
}

std::string match_line(const simulated_match& made) {
  std::string packed;
  writer out{packed};
  record_writer line{out};
  line.add("time", made.time);
  add_fields(line, made.match);
  return to_json(packed) + '\n';
}

void run_simulation(const simulate_options& options) {
  const rulebook book = read_rules(options.config);
  if (!options.mode.empty() && !book.modes.contains(options.mode)) {
    throw input_error{fmt::format("--mode: {} has no mode {}, only {}", options.config,
                                  options.mode, fmt::join(std::views::keys(book.modes), ", "))};
  }
  trace arrivals = read_trace(options.trace);
  if (!options.mode.empty()) arrivals.send_to(options.mode);
  fit_to_rules(arrivals, book);

  std::ofstream matches;
  simulation_hooks hooks;
  if (!options.matches.empty()) {
    matches = open_matches_file(options);
    hooks.on_match = [&](const simulated_match& made) { matches << match_line(made); };
  }
  simulation_summary summary;
  {
    progress_bar progress{"Simulating"};
    hooks.on_progress = [&](double share) { progress.show(share); };
    summary = simulate(book, arrivals, hooks);
  }
  if (matches.is_open() && !matches.flush()) {
    throw std::system_error{errno, std::generic_category(), "cannot write " + options.matches};
  }
  fmt::print("{}", options.json ? summary_as_json(summary) : summary_as_text(summary));
}

}  // namespace

void add_simulate_command(CLI::App& app) {
  const auto options = std::make_shared<simulate_options>();
  CLI::App* run = app.add_subcommand(
      "simulate", "Run a trace of arrivals through the real matcher, in virtual time");
  run->add_option("--config", options->config, "The rules")->type_name("FILE")->required();
  run->add_option("--trace", options->trace, "The arrivals, as CSV or JSON Lines")
      ->type_name("FILE")
      ->required();
  run->add_option("--mode", options->mode, "Send every row to this mode")->type_name("MODE");
  run->add_option("--matches", options->matches, "Write each match as a line of JSON")
      ->type_name("FILE");
  run->add_flag("--json", options->json, "Print the summary as JSON");
  run->footer(
      "A CSV trace has the columns time, player and rating, and may have mode, region and more.\n"
      "A line of JSON is a ticket request plus its time. Times are seconds or timestamps.\n\n"
      "  greenroom simulate --config configs/duel.toml --trace yesterday.csv");
  run->callback([options] { run_simulation(*options); });
}

}  // namespace greenroom
