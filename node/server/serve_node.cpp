#include "node/server/serve_node.hpp"

#include <csignal>
#include <cstdlib>
#include <future>
#include <random>
#include <thread>

#include <spdlog/spdlog.h>

#include "actors/running_node.hpp"
#include "core/hidden_passwords.hpp"
#include "messages/envelope.hpp"
#include "node/allocators/http_allocators.hpp"
#include "node/codec/encoding.hpp"
#include "node/codec/limits.hpp"
#include "node/config/rules_file.hpp"
#include "node/history/open_history.hpp"
#include "node/journal/store_thread.hpp"
#include "node/metrics/node_meters.hpp"
#include "node/server/example_modes.hpp"
#include "node/server/first_steps.hpp"
#include "node/server/serve_logging.hpp"
#include "node/server/serve_ports.hpp"
#include "node/server/stop_signals.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

constexpr std::string_view default_journal = "sqlite:greenroom.db";
constexpr duration drain_timeout = 10s;
constexpr duration reply_timeout = 5s;
constexpr duration between_drain_calls = 10ms;
constexpr duration between_looks_for_a_signal = 10ms;

/// Runs no destructor, since other threads are still at work. All that matters is in the journal.
[[noreturn]] void end_process(const std::string& reason) {
  spdlog::critical("{}", reason);
  std::_Exit(EXIT_FAILURE);
}

std::jthread end_on_next_signal(const stop_signals& signals) {
  return std::jthread{[signals](const std::stop_token& stopping) {
    while (!stopping.stop_requested()) {
      if (signals.wait_until(std::chrono::steady_clock::now() + between_looks_for_a_signal))
        end_process("Stopped at once, by a signal during the drain");
    }
  }};
}

load_rules read_configuration(std::string_view text, const std::string& file) {
  load_rules offered{.rules = parse_rules(text, file),
                     .key_seed = draw_key_seed(),
                     .file_checksum = checksum(text)};
  if (const auto hidden = fill_in_passwords(offered.rules, {})) {
    throw input_error{fmt::format("{}: {}", file, *hidden)};
  }
  return offered;
}

/// Both are null if history has no place.
struct history_threads {
  history_threads(const std::string& url, const journal_options& journal) {
    history_connection first = open_history(url, journal);
    if (!first.store) return;
    place = std::move(first.name);
    writing = std::make_unique<store_thread<history_store>>(std::move(first.store));
    reading = std::make_unique<store_thread<history_store>>(open_history(url, journal).store);
  }

  void log_place() const {
    if (!writing)
      return spdlog::info("No history is kept. With etcd, --history names a PostgreSQL for it");
    spdlog::info("History goes to {}", place);
  }

  void stop() const {
    if (!writing) return;
    writing->stop();
    reading->stop();
  }

  std::string place;
  std::unique_ptr<store_thread<history_store>> writing;
  std::unique_ptr<store_thread<history_store>> reading;
};

[[nodiscard]] bool drain_gateway(web_server& web) {
  const auto deadline = std::chrono::steady_clock::now() + drain_timeout;
  while (std::chrono::steady_clock::now() < deadline) {
    std::future<client_view> answer = web.ask(api::drain{});
    if (answer.wait_until(deadline) != std::future_status::ready) break;
    const client_view view = answer.get();
    if (const auto* health = std::get_if<health_view>(&view); health && health->drained)
      return true;
    std::this_thread::sleep_for(between_drain_calls);
  }
  return false;
}

}  // namespace

void serve_node(const serve_options& options) {
  std::signal(SIGPIPE, SIG_IGN);
  const stop_signals signals;
  const secrets known = secrets_from_environment();
  port_plan ports = plan_ports(options.ports, known, options.journal.url);
  if (options.name.size() > limits::name_bytes || !is_utf8(options.name)) {
    throw input_error{fmt::format("--name takes at most {} bytes of UTF-8", limits::name_bytes)};
  }
  journal_options journal = options.journal;
  if (journal.url.empty()) journal.url = default_journal;
  const bool has_config = !options.config.empty();
  load_rules offered =
      has_config
          ? read_configuration(read_rules_text(options.config), options.config)
          : read_configuration(example_modes_for(ports, journal.url), std::string{examples_file});
  // The examples never take the place of rules that a journal has.
  offered.replace = has_config && journal_file_of(journal.url).has_value();

  keyring keys{known};
  node_meters meters;
  ports.web.api.keys = &keys;
  ports.web.api.meters = &meters;
  web_server web{ports.web};
  tcp_links peers{ports.peers, ports.link_secrets};
  meter_ports(meters, ports, web, peers);
  const std::string name = options.name.empty()
                               ? fmt::format("{}-{}", this_host_name(), web.address().port)
                               : options.name;
  start_logging(options.log_level, options.log_format == "json", name);

  history_threads history{options.history, journal};
  journal_thread appender{open_journal(journal)};
  journal_thread reader{open_journal(journal)};
  journal_thread archiver{open_journal(journal)};

  const std::string own_address = address_to_dial(ports, peers.address());
  spdlog::info("Starting as {} at {}, on the journal {}", name, own_address,
               journal_name(journal.url));
  history.log_place();
  log_ports(ports, web, peers);

  http_allocators servers{keys};
  std::random_device entropy;
  running_node node{{.name = name,
                     .address = own_address,
                     .seed = std::uniform_int_distribution<std::uint64_t>{}(entropy),
                     .rules = offered,
                     .rules_are_examples = !has_config,
                     .snapshots = options.snapshots,
                     .ticket_rate = options.ticket_rate,
                     .appender = &appender,
                     .reader = &reader,
                     .archiver = &archiver,
                     .history_writing = history.writing.get(),
                     .history_reading = history.reading.get(),
                     .peers = &peers,
                     .callers = &web,
                     .servers = &servers,
                     .learn_key_seed = [&keys](const std::string& seed) { keys.learn_seed(seed); },
                     .draw_secret =
                         [] {
                           std::random_device device;
                           return std::uniform_int_distribution<std::uint64_t>{}(device);
                         },
                     .fail = end_process}};
  peers.start(node);
  web.start(node);

  std::jthread first_steps;
  if (!has_config) first_steps = suggest_first_steps(web, std::move(offered.rules));

  // Whoever presses Ctrl-C is waiting, and has no load balancer to wait for.
  if (signals.wait() == SIGTERM && signals.wait_until(web.begin_drain_delay())) {
    spdlog::info("Another signal has cut the delay short");
  }
  web.skip_drain_delay();
  first_steps = {};
  spdlog::info("Draining; another signal stops at once");
  const std::jthread next_signal = end_on_next_signal(signals);
  if (!drain_gateway(web)) {
    spdlog::warn("Not drained after {} s; other nodes will take over", to_seconds(drain_timeout));
  }

  // Whatever calls the actors stops before they do.
  web.stop(reply_timeout);
  peers.stop();
  servers.stop();
  appender.stop();
  std::promise<void> saved;
  node.save_if_last([&saved] { saved.set_value(); });
  saved.get_future().wait();
  reader.stop();
  archiver.stop();
  history.stop();
  spdlog::info("Stopped");
}

}  // namespace greenroom
