#include <cmath>
#include <cstdio>
#include <memory>
#include <random>

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "node/auth/credentials.hpp"
#include "node/codec/request_error.hpp"
#include "node/system/input_error.hpp"
#include "tools/cli/ca_flag.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/duration_flag.hpp"
#include "tools/cli/operator_client.hpp"
#include "tools/load/generated_players.hpp"
#include "tools/load/load_report.hpp"
#include "tools/simulate/trace.hpp"
#include "tools/terminal/interruption.hpp"
#include "tools/terminal/progress_bar.hpp"

namespace greenroom {
namespace {

/// Paced tickets leave on time however slow the replies are, up to this many open on a socket.
constexpr std::size_t paced_in_flight = 1024;
/// How long a minted token outlasts the last ticket's planned time.
constexpr std::chrono::hours token_margin{24};
constexpr duration between_notes = 50ms;
constexpr double most_load_tickets = 1e9;
constexpr std::chrono::days longest_trace{365};

struct load_options {
  std::vector<std::string> urls{operator_options{}.url};
  std::string token;
  std::string ca;
  std::string mode;
  std::string region;
  std::string trace;
  double speed = 1;
  double rate = 0;
  std::string length;
  double tickets = 0;
  bool halls = false;
  bool no_retry = false;
  bool json = false;
};

struct ticket_supply {
  std::uint64_t total = 0;
  duration length{};  ///< When the last ticket is due.
  std::function<std::optional<planned_ticket>()> next;
};

std::chrono::microseconds in_microseconds(double seconds) {
  return std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>{seconds});
}

ticket_supply traced_tickets(const load_options& options) {
  const auto arrivals = std::make_shared<trace>(read_trace(options.trace));
  if (!options.mode.empty()) arrivals->send_to(options.mode);
  const auto due = [speed = options.speed, first = arrivals->rows.front().time](
                       const trace_row& row) { return to_seconds(row.time - first) / speed; };
  if (due(arrivals->rows.back()) > to_seconds(longest_trace)) {
    throw input_error{fmt::format("{} would take over a year; raise --speed", arrivals->name)};
  }
  ticket_supply supply{arrivals->rows.size(), from_seconds(due(arrivals->rows.back()))};
  supply.next = [arrivals, due, index = std::size_t{0}]() mutable -> std::optional<planned_ticket> {
    if (index == arrivals->rows.size()) return std::nullopt;
    trace_row& row = arrivals->rows[index++];
    return planned_ticket{in_microseconds(due(row)), std::move(row.request)};
  };
  return supply;
}

ticket_supply generated_tickets(const load_options& options) {
  const double total = options.rate > 0
                           ? options.rate * to_seconds(read_duration_flag("--for", options.length))
                           : options.tickets;
  if (options.mode.empty()) throw input_error{"generated tickets need --mode"};
  if (std::round(total) < 1 || total > most_load_tickets) {
    throw input_error{fmt::format("a run takes from 1 to {:.0f} tickets", most_load_tickets)};
  }
  ticket_supply supply{.total = static_cast<std::uint64_t>(std::llround(total))};
  if (options.rate > 0) supply.length = from_seconds(total / options.rate);
  supply.next = [&options, last = supply.total, number = std::uint64_t{0}, run = new_run_name(),
                 players = generated_players{
                     std::random_device{}()}]() mutable -> std::optional<planned_ticket> {
    if (number++ == last) return std::nullopt;
    std::string player = fmt::format("{}p{}", run, number);
    planned_ticket ticket{.request = options.halls
                                         ? players.for_hall(options.mode, std::move(player))
                                         : players.rated(options.mode, std::move(player))};
    if (options.rate > 0) ticket.at = in_microseconds(static_cast<double>(number) / options.rate);
    return ticket;
  };
  return supply;
}

std::string load_token(const load_options& options, duration length) {
  std::string given = read_token_flag(options.token);
  const std::string secret = secret_from_environment();
  if (!given.empty() || secret.empty()) return given;
  return mint_token(secret,
                    {client_role::backend,
                     wall_now() + std::chrono::ceil<std::chrono::seconds>(length) + token_margin});
}

/// A run in which no ticket was taken has checked nothing, and must not pass for a clean one.
void require_some_taken(const load_options& options, const load_outcome& result) {
  if (result.counts.acknowledged > 0 || result.refused.empty()) return;
  const auto& [error, alike] = *result.refused.begin();
  const std::string message = "the cluster took no ticket: " + printable(alike.first_message);
  if (error == errors::unauthenticated.name) {
    throw std::runtime_error{message + " (set GREENROOM_SECRET, or give --token)"};
  }
  if (error != errors::invalid_request.name) throw std::runtime_error{message};
  throw input_error{options.trace.empty() ? message + " (see --mode, --region and --halls)"
                                          : message};
}

load_outcome drive_cluster(const load_options& options, match_tally& tally) {
  if (options.trace.empty() && options.rate == 0 && options.tickets == 0) {
    throw input_error{"say what to send: --trace FILE, --rate N --for DURATION, or --tickets N"};
  }
  const ticket_supply supply =
      options.trace.empty() ? generated_tickets(options) : traced_tickets(options);
  const auto next_ticket = [&] {
    std::optional<planned_ticket> ticket = supply.next();
    if (ticket && !options.region.empty()) ticket->request.region = options.region;
    if (ticket) tally.sent(ticket->request);
    return ticket;
  };
  load_plan plan{.urls = options.urls,
                 .token = load_token(options, supply.length),
                 .ca = options.ca,
                 .next_ticket = next_ticket,
                 .is_paced = options.tickets == 0,
                 .all_alike = options.trace.empty(),
                 .insists = !options.no_retry};
  if (plan.is_paced) plan.in_flight = paced_in_flight;

  plan.ended = [&](const client::ticket& ticket) { tally.ended(ticket); };

  progress_bar progress{"load"};
  client::clock::time_point next_note;
  plan.carry_on = [&](const audit_counts& counts) {
    if (const auto now = client::clock::now(); now > next_note) {
      next_note = now + between_notes;
      progress.show(static_cast<double>(counts.sent) / static_cast<double>(supply.total),
                    fmt::format("{} sent, {} matched", counts.sent, counts.matched));
    }
    return !asked_to_stop();
  };
  catch_interruptions();
  return run_load(plan);
}

void run_load_command(const load_options& options) {
  match_tally tally;
  const load_outcome result = drive_cluster(options, tally);
  require_some_taken(options, result);
  fmt::print("{}",
             options.json ? load_report_json(result, tally) : load_report_text(result, tally));
  std::fflush(stdout);
  require_clean_run(result);
}

/// CLI11's own check lets "nan" through, and its message quotes the largest double.
std::string complain_unless_positive(const std::string& text) {
  double number = 0;
  const bool good = absl::SimpleAtod(text, &number) && std::isfinite(number) && number > 0;
  return good ? "" : text + " is not a number above zero";
}

}  // namespace

void add_load_command(CLI::App& app) {
  const auto options = std::make_shared<load_options>();
  CLI::App* load =
      app.add_subcommand("load", "Drive a live cluster, and check that every ticket ends once");
  const auto number = [&](const std::string& flag, double& value, const std::string& help) {
    return load->add_option(flag, value, help)->type_name("N")->check(complain_unless_positive);
  };
  load->add_option("--url", options->urls, "The nodes to send to, with commas between")
      ->type_name("URL")
      ->delimiter(',')
      ->envname("GREENROOM_URL")
      ->default_str(options->urls.front());
  load->add_option("--token", options->token, "Left out, one is minted from GREENROOM_SECRET")
      ->type_name("TOKEN")
      ->envname("GREENROOM_TOKEN");
  add_ca_option(*load, options->ca);
  load->add_option("--mode", options->mode, "The mode of every ticket; a trace may name its own")
      ->type_name("MODE");
  load->add_option("--region", options->region, "The region of every ticket")->type_name("REGION");
  CLI::Option* trace =
      load->add_option("--trace", options->trace, "Send the rows of a CSV or JSON Lines file")
          ->type_name("FILE");
  number("--speed", options->speed, "Play the trace this many times as fast")->needs(trace);
  CLI::Option* rate =
      number("--rate", options->rate, "Send this many generated tickets a second")->excludes(trace);
  rate->needs(load->add_option("--for", options->length, "How long to keep up --rate, such as 30s")
                  ->type_name("DURATION")
                  ->needs(rate));
  number("--tickets", options->tickets, "Send this many generated tickets, flat out")
      ->excludes(trace, rate);
  load->add_flag("--halls", options->halls,
                 "For a hall mode: generated players bring five of 49 idols,\n"
                 "`play` (2d or 3d) and `power` (on either side of 150000)")
      ->excludes(trace);
  load->add_flag("--no-retry", options->no_retry,
                 "Count a ticket that a busy node sheds as refused, and keep up the pace");
  load->add_flag("--json", options->json, "Print the result as one JSON object");
  load->footer(
      "What still waits 2 s after the last ticket is cancelled, and that time is not counted.\n"
      "Ctrl-C stops sending, and reports. The exit status is 1 if a ticket was lost or booked "
      "twice.\n\n"
      "  greenroom load --mode duel --rate 500 --for 30s\n"
      "  greenroom load --url 127.0.0.1:7400,127.0.0.1:7401 --mode duel --tickets 100000 --json");
  load->callback([options] { run_load_command(*options); });
}

}  // namespace greenroom
