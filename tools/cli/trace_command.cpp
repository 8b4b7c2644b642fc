#include <chrono>
#include <memory>
#include <thread>

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "core/counted.hpp"
#include "node/system/input_error.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/duration_flag.hpp"
#include "tools/cli/operator_flags.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/simulate/trace_recorder.hpp"
#include "tools/terminal/interruption.hpp"

namespace greenroom {
namespace {

using trace_clock = std::chrono::steady_clock;

constexpr std::size_t events_per_call = 1000;
constexpr duration between_feed_attempts = 250ms;
/// How long the last events are asked for at a cluster that does not answer.
constexpr duration last_call_patience = 15s;

struct trace_options {
  operator_options node;
  std::string length;
  std::string out;
  bool retained = false;
};

/// Reads the event feed in order, at whichever node answers.
class feed_follower {
public:
  explicit feed_follower(const trace_options& options) : cursor_{options.retained ? "" : "now"} {
    operator_options each = options.node;
    for (const auto url : absl::StrSplit(options.node.url, ',', absl::SkipWhitespace{})) {
      each.url = std::string{url};
      nodes_.emplace_back(each);
    }
    if (nodes_.empty()) throw input_error{"--url takes one or more nodes' addresses"};
  }

  /// The next events, or nothing if the node did not give them. Throws if none ever has and all
  /// were tried, and if asking again cannot help.
  std::optional<nlohmann::json> next(int wait_seconds) {
    std::optional<nlohmann::json> page = ask(cursor_, wait_seconds);
    if (!page) return std::nullopt;
    cursor_ = page->at("next");
    return std::move(page->at("events"));
  }

  /// The cursor of the latest event, on the same terms.
  std::optional<std::string> latest() {
    const std::optional<nlohmann::json> page = ask("now", 0);
    return page ? std::optional{page->at("next").get<std::string>()} : std::nullopt;
  }

  [[nodiscard]] const std::string& cursor() const { return cursor_; }

  /// How often the cursor has expired.
  [[nodiscard]] int gaps() const { return gaps_; }

private:
  std::optional<nlohmann::json> ask(const std::string& cursor, int wait_seconds) {
    try {
      const std::string page = nodes_[failures_ % nodes_.size()].call(
          "GET", fmt::format("/v1/events?limit={}&wait={}{}", events_per_call, wait_seconds,
                             cursor.empty() ? "" : "&cursor=" + escape_for_url(cursor)));
      if (!is_heard_) fmt::print(stderr, "{}\n", has_begun_ ? "Recording again." : "Recording.");
      has_begun_ = is_heard_ = true;
      return nlohmann::json::parse(page);
    } catch (const refused_call& refusal) {
      if (refusal.status == 410) {
        skip_to_what_is_kept();
      } else if (refusal.status >= 500 || refusal.status == 429) {
        try_elsewhere(refusal);
      } else {
        throw;
      }
    } catch (const input_error&) {
      throw;
    } catch (const std::runtime_error& silence) {
      try_elsewhere(silence);
    }
    return std::nullopt;
  }

  void skip_to_what_is_kept() {
    fmt::print(stderr,
               "The cursor has expired: some arrivals are lost. Going on from the oldest "
               "that the cluster keeps.\n");
    cursor_.clear();
    ++gaps_;
  }

  void try_elsewhere(const std::runtime_error& why) {
    if (++failures_ == nodes_.size() && !has_begun_) throw std::runtime_error{why.what()};
    if (std::exchange(is_heard_, false)) fmt::print(stderr, "Trying again: {}\n", why.what());
    std::this_thread::sleep_for(between_feed_attempts);
  }

  std::vector<operator_client> nodes_;
  std::string cursor_;  ///< Empty for the oldest event.
  std::size_t failures_ = 0;
  bool has_begun_ = false;
  bool is_heard_ = false;
  int gaps_ = 0;
};

void follow_until(trace_clock::time_point end, feed_follower& feed, trace_recorder& recorder,
                  output_file& out) {
  while (trace_clock::now() < end && !asked_to_stop()) {
    const int gaps = feed.gaps();
    for (const nlohmann::json& event : feed.next(1).value_or(nlohmann::json{}))
      recorder.take(event);
    // The ends of the tickets that are held may be among what was lost.
    if (feed.gaps() != gaps) recorder.write_the_rest();
    out.flush();
  }
}

/// Takes all that has happened by now, however far behind the reading is.
void catch_up(feed_follower& feed, trace_recorder& recorder) {
  std::optional<std::string> last;
  auto heard = trace_clock::now();
  for (const int gaps = feed.gaps(); feed.gaps() == gaps || !last;) {
    std::ignore = asked_to_stop();
    if (trace_clock::now() - heard > last_call_patience) {
      throw std::runtime_error{
          "the cluster did not give the last arrivals; the others are written"};
    }
    if (!last) last = feed.latest();
    if (last == feed.cursor()) return;
    const std::optional<nlohmann::json> events = last ? feed.next(0) : std::nullopt;
    if (!events) continue;
    heard = trace_clock::now();
    bool reached = events->empty();
    for (const nlohmann::json& event : *events) {
      recorder.take(event);
      reached = reached || event.at("cursor") == *last;
    }
    if (reached) return;
  }
}

void record_trace(const trace_options& options) {
  const trace_clock::time_point end =
      options.length.empty() ? trace_clock::time_point::max()
                             : trace_clock::now() + read_duration_flag("--for", options.length);
  feed_follower feed{options};
  // The file is not opened, and so emptied, before a node has answered.
  std::optional<nlohmann::json> first;
  while (!first) first = feed.next(0);
  output_file out{options.out, output_file::arrival::as_written};
  trace_recorder recorder{[&](const std::string& line) { out.write(line); }};
  for (const nlohmann::json& event : *first) recorder.take(event);

  const auto wind_up = [&] {
    recorder.write_the_rest();
    out.finish();
    fmt::print(stderr, "Recorded {}.\n", counted(recorder.rows(), "ticket"));
    if (recorder.left_out() > 0) {
      fmt::print(stderr, "Left out {} of private halls.\n", recorder.left_out());
    }
  };
  try {
    follow_until(end, feed, recorder, out);
    catch_up(feed, recorder);
  } catch (const std::exception&) {
    wind_up();
    throw;
  }
  wind_up();
  if (feed.gaps() > 0) throw std::runtime_error{"the trace has gaps, since the cursor expired"};
}

}  // namespace

void add_trace_command(CLI::App& app) {
  const auto options = std::make_shared<trace_options>();
  CLI::App* record = add_operator_command(
      app, "trace", "Record a live cluster's arrivals, for `simulate` and `load` to replay",
      options->node);
  record->remove_option(record->get_option("--json"));
  record->get_option("--url")->description("Nodes, any of which may fail")->type_name("URL[,URL]");
  record->add_option("--for", options->length, "Left out, until Ctrl-C")->type_name("DURATION");
  record->add_option("--out", options->out, "Left out, standard output")->type_name("FILE");
  record->add_flag("--retained", options->retained,
                   "Begin with the oldest arrival that the cluster still keeps");
  record->footer("  greenroom trace --url http://a:7400,http://b:7400 --for 24h --out day.jsonl");
  record->callback([options] {
    catch_interruptions();
    record_trace(*options);
  });
}

}  // namespace greenroom
