#include "node/commands/serve_node.hpp"

#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <random>
#include <thread>

#include <spdlog/spdlog.h>

#include "actors/running_node.hpp"
#include "node/allocators/http_allocators.hpp"
#include "node/api/encoding.hpp"
#include "node/api/limits.hpp"
#include "node/commands/serve_logging.hpp"
#include "node/config/rules_file.hpp"
#include "node/journal/journal_thread.hpp"
#include "node/net/tcp_links.hpp"
#include "node/net/web_server.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

constexpr std::string_view default_journal = "sqlite:greenroom.db";
constexpr std::size_t shortest_safe_secret = 32;
constexpr duration drain_patience = 10s;
constexpr duration reply_patience = 5s;
constexpr duration between_drain_calls = 10ms;

struct node_addresses {
  host_and_port clients;  ///< Resolved, like `peers`.
  host_and_port peers;
  std::optional<host_and_port> advertised;
};

template <class Parse>
host_and_port read_address_flag(std::string_view flag, Parse parse) {
  try {
    return parse();
  } catch (const input_error& error) {
    throw input_error{fmt::format("{}: {}", flag, error.what())};
  }
}

host_and_port listening_address(std::string_view flag, const std::string& text,
                                const serve_options& options, const std::string& secret) {
  host_and_port address = read_address_flag(flag, [&] { return resolve(parse_address(text)); });
  if (is_loopback(address)) return address;
  if (secret.empty()) {
    throw input_error{fmt::format(
        "{} {} is beyond loopback, which needs GREENROOM_SECRET. Give every node the same one, "
        "such as the output of `openssl rand -hex 32`",
        flag, text)};
  }
  if (options.journal.url.empty()) {
    throw input_error{fmt::format(
        "{} {} is beyond loopback, so name the journal with --journal. Nodes are one cluster "
        "only if they share it",
        flag, text)};
  }
  return address;
}

node_addresses check_addresses(const serve_options& options, const std::string& secret) {
  node_addresses addresses{
      .clients = listening_address("--listen", options.listen, options, secret),
      .peers = listening_address("--peer-listen", options.peer_listen, options, secret)};
  if (!options.advertise.empty()) {
    addresses.advertised =
        read_address_flag("--advertise", [&] { return parse_address(options.advertise); });
  }
  return addresses;
}

std::string address_to_dial(const node_addresses& addresses, const host_and_port& bound) {
  host_and_port address = addresses.advertised.value_or(
      host_and_port{.host = is_wildcard(bound) ? this_host_name() : bound.host});
  if (address.port == 0) address.port = bound.port;
  return to_string(address);
}

/// Takes all the descriptors that the system allows, and says how many clients may have one.
std::size_t room_for_connections() {
  constexpr rlim_t for_journals_and_links = 256;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_cur - std::min(for_journals_and_links, files.rlim_cur / 2);
}

/// Threads that start later inherit this, so the signals arrive only where they are waited for.
sigset_t hold_stop_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

/// Runs no destructor, since other threads are still at work. All that matters is in the journal.
[[noreturn]] void end_process(const std::string& reason) {
  spdlog::critical("{}", reason);
  std::_Exit(EXIT_FAILURE);
}

std::jthread end_on_next_signal(const sigset_t& signals) {
  return std::jthread{[signals](const std::stop_token& stopping) {
    constexpr timespec slice{.tv_nsec = std::chrono::nanoseconds{10ms}.count()};
    while (!stopping.stop_requested()) {
      if (sigtimedwait(&signals, nullptr, &slice) > 0)
        end_process("Stopped at once, by a second signal");
    }
  }};
}

[[nodiscard]] bool drain_gateway(web_server& web) {
  const auto deadline = std::chrono::steady_clock::now() + drain_patience;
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

void warn_of_doubtful_setup(const node_addresses& addresses, const journal_options& journal,
                            const std::string& secret) {
  if (!secret.empty() && secret.size() < shortest_safe_secret) {
    spdlog::warn("GREENROOM_SECRET is short enough to guess; use {} random characters or more",
                 shortest_safe_secret);
  }
  if (!is_embedded_journal(journal.url) && !is_loopback(addresses.clients) &&
      is_loopback(addresses.peers) && !addresses.advertised) {
    spdlog::warn("--peer-listen is on loopback, so nodes on other machines cannot reach this one");
  }
}

}  // namespace

void serve_node(const serve_options& options) {
  const sigset_t stop_signals = hold_stop_signals();
  const secrets known = secrets_from_environment();
  const std::string& secret = known.cluster;
  const node_addresses addresses = check_addresses(options, secret);
  if (options.name.size() > limits::name_bytes || !is_utf8(options.name)) {
    throw input_error{fmt::format("--name takes at most {} bytes of UTF-8", limits::name_bytes)};
  }
  const rulebook rules = read_rules(options.config);

  keyring keys{known};
  web_server web{
      {.address = addresses.clients,
       .api = {.access = {.secret = known, .own_host = parse_address(options.listen).host},
               .keys = &keys},
       .most_connections = room_for_connections()}};
  tcp_links peers{addresses.peers, secret};
  const std::string name = options.name.empty()
                               ? fmt::format("{}-{}", this_host_name(), web.address().port)
                               : options.name;
  start_logging(options.log_level, options.log_format == "json", name);

  journal_options journal = options.journal;
  if (journal.url.empty()) journal.url = default_journal;
  journal_thread appender{open_journal(journal)};
  journal_thread reader{open_journal(journal)};
  journal_thread archiver{open_journal(journal)};

  const std::string own_address = address_to_dial(addresses, peers.address());
  warn_of_doubtful_setup(addresses, journal, secret);
  spdlog::info("Starting as {} at {}, on the journal {}", name, own_address, journal.url);
  spdlog::info("Listening for clients on {} and for nodes on {}", to_string(web.address()),
               to_string(peers.address()));

  http_allocators servers{keys};
  std::random_device entropy;
  running_node node{{.name = name,
                     .address = own_address,
                     .seed = std::uniform_int_distribution<std::uint64_t>{}(entropy),
                     .rules = {.rules = rules,
                               .replace = is_embedded_journal(journal.url),
                               .key_seed = draw_key_seed()},
                     .snapshots = options.snapshots,
                     .appender = &appender,
                     .reader = &reader,
                     .archiver = &archiver,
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

  int first_signal = 0;
  sigwait(&stop_signals, &first_signal);
  spdlog::info("Draining; a second signal stops at once");
  const std::jthread second_signal = end_on_next_signal(stop_signals);
  if (!drain_gateway(web)) {
    spdlog::warn("Not drained after {} s; other nodes will take over", to_seconds(drain_patience));
  }

  // Whatever calls the actors stops before they do.
  web.stop(reply_patience);
  peers.stop();
  servers.stop();
  for (journal_thread* worker : {&appender, &reader, &archiver}) worker->stop();
  spdlog::info("Stopped");
}

}  // namespace greenroom
