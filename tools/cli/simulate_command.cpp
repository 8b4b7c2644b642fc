#include <filesystem>
#include <memory>
#include <ranges>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "node/codec/encoding.hpp"
#include "node/config/rules_file.hpp"
#include "node/system/input_error.hpp"
#include "node/system/printable.hpp"
#include "node/views/match_writer.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/duration_flag.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/quality_text.hpp"
#include "tools/simulate/ratings_file.hpp"
#include "tools/simulate/report/report_page.hpp"
#include "tools/simulate/study_tables.hpp"
#include "tools/simulate/text_file.hpp"
#include "tools/terminal/interruption.hpp"
#include "tools/terminal/progress_bar.hpp"

namespace greenroom {
namespace {

struct simulate_options {
  std::string config;
  std::string compare;
  std::string sweep;
  std::string trace;
  std::string mode;
  std::vector<std::string> ratings;
  std::string match_length;
  std::string matches;
  std::string report;
  bool json = false;
};

struct ratings_flag {
  std::string mode;  ///< Empty for all.
  std::string file;
};

ratings_flag read_ratings_flag(const std::string& text, const rulebook& book) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || !book.modes.contains(text.substr(0, equals)))
    return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void refuse_to_overwrite(const simulate_options& options, const rulebook& book) {
  const auto same_file = [](const std::string& one, const std::string& other) {
    std::error_code no_such_file;
    return !one.empty() && (one == other || std::filesystem::equivalent(one, other, no_such_file));
  };
  std::vector<std::string> inputs{options.config, options.compare, options.trace};
  for (const std::string& flag : options.ratings)
    inputs.push_back(read_ratings_flag(flag, book).file);
  for (const std::string& input : inputs) {
    if (same_file(options.matches, input)) throw input_error{"--matches would overwrite " + input};
    if (same_file(options.report, input)) throw input_error{"--report would overwrite " + input};
  }
  if (same_file(options.matches, options.report)) {
    throw input_error{"--matches and --report name the same file"};
  }
}

std::string match_line(const simulated_match& made) {
  std::string packed;
  writer out{packed};
  record_writer line{out};
  line.add("time", made.time);
  add_fields(line, made.match);
  return to_json(packed) + '\n';
}

study_plan plan_of(const simulate_options& options) {
  study_plan plan{.sweep = options.sweep, .for_report = !options.report.empty()};
  plan.configurations.push_back({options.config, read_rules(options.config)});
  if (!options.compare.empty()) {
    plan.configurations.push_back({options.compare, read_rules(options.compare)});
  }
  for (const auto& [name, book] : plan.configurations) {
    if (options.mode.empty() || book.modes.contains(options.mode)) continue;
    throw input_error{fmt::format("--mode: {} has no mode {}, only {}", name, options.mode,
                                  fmt::join(std::views::keys(book.modes), ", "))};
  }
  if (!options.match_length.empty()) {
    plan.game = game_of_ratings(read_duration_flag("--match-length", options.match_length));
  }
  return plan;
}

std::string study_as_text(const study& done) {
  const simulation_result& first = done.runs.front().result;
  const auto quality = nlohmann::json::parse(summary_as_json(first)).at("quality");
  return fmt::format("{}\n{}{}", summary_as_text(first.modes), total_quality_as_text(quality),
                     trials_as_text(done));
}

void run_simulation(const simulate_options& options) {
  study_plan plan = plan_of(options);
  const rulebook& book = plan.configurations.front().book;
  refuse_to_overwrite(options, book);
  trace arrivals = read_trace(options.trace);
  if (!options.mode.empty()) arrivals.send_to(options.mode);
  for (const std::string& flag : options.ratings) {
    const auto [mode, file] = read_ratings_flag(flag, book);
    arrivals.add_ratings(mode, parse_ratings(read_text_file(file), file).players);
  }
  const rules_sweep sweep = prepare_study(plan, arrivals);

  catch_interruptions();
  std::optional<output_file> matches;
  std::optional<output_file> report;
  if (!options.report.empty()) report.emplace(options.report);
  if (!options.matches.empty()) {
    matches.emplace(options.matches);
    plan.on_match = [&](const simulated_match& made) { matches->write(match_line(made)); };
  }
  const study done = [&] {
    progress_bar progress{"Simulating"};
    plan.on_progress = [&](double share) {
      if (asked_to_stop()) throw std::runtime_error{"interrupted"};
      progress.show(share);
    };
    return run_study(plan, sweep, arrivals);
  }();

  if (matches) matches->finish();
  if (report) {
    report->write(report_page(done));
    report->finish();
  }
  output_file screen{""};
  screen.write(options.json ? study_as_json(done) : study_as_text(done));
  screen.finish();
  for (const std::string& warning : done.warnings) {
    fmt::print(stderr, "Warning: {}\n", printable(warning));
  }
}

}  // namespace

void add_simulate_command(CLI::App& app) {
  const auto options = std::make_shared<simulate_options>();
  CLI::App* run = app.add_subcommand(
      "simulate", "Run a trace of arrivals through the real matcher, in virtual time");
  run->add_option("--config", options->config, "The rules")->type_name("FILE")->required();
  run->add_option("--trace", options->trace, "The arrivals, as CSV, JSON Lines or a JSON array")
      ->type_name("FILE")
      ->required();
  run->add_option("--mode", options->mode, "Send every row to this mode")->type_name("MODE");
  run->add_option("--ratings", options->ratings, "Ratings for players who bring none")
      ->type_name("[MODE=]FILE");
  run->add_option("--compare", options->compare, "Other rules to set beside those")
      ->type_name("FILE");
  run->add_option("--sweep", options->sweep, "Run again with one key at each of these values")
      ->type_name("KEY=V,V,...");
  run->add_option("--match-length", options->match_length,
                  "End each match after this long, with a result drawn from its ratings")
      ->type_name("DURATION");
  run->add_option("--matches", options->matches, "Write each match as a line of JSON")
      ->type_name("FILE");
  run->add_option("--report", options->report, "Write a page with plots")->type_name("OUT.html");
  run->add_flag("--json", options->json, "Print the summary as JSON");
  run->footer(
      "A CSV trace has the columns time, player and rating, and may have mode, region and more.\n"
      "A line of JSON is a ticket request plus its time. Times are seconds or timestamps.\n\n"
      "  greenroom simulate --config configs/duel.toml --trace yesterday.csv\n"
      "  greenroom simulate --config configs/duel.toml --trace yesterday.csv \\\n"
      "      --sweep wait_worth=0.5,1,2.5,5,10 --report sweep.html");
  run->callback([options] { run_simulation(*options); });
}

}  // namespace greenroom
