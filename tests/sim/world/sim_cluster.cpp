#include "tests/sim/world/sim_cluster.hpp"

#include <stdexcept>
#include <utility>

#include <spdlog/spdlog.h>

#include "node/config/rules_file.hpp"

namespace greenroom {
namespace {

constexpr moment longest_wait = 1min;

template <class View>
View expect(client_view reply) {
  if (auto* wanted = std::get_if<View>(&reply)) return std::move(*wanted);
  const auto* error = std::get_if<error_view>(&reply);
  throw std::runtime_error{error != nullptr ? error->message : "the wrong kind of reply"};
}

std::size_t machine_named(const std::string& name) {
  return std::stoul(name.substr(1));
}

}  // namespace

void sim_socket::send(api::operation operation) {
  node->call(
      id, std::move(operation),
      [this](const std::optional<delivery>& reply) {
        if (reply) replies.push_back(reply->view);
      },
      player);
}

std::vector<ticket_state> sim_socket::states_pushed() const {
  std::vector<ticket_state> states;
  for (const client_view& pushed : pushes) {
    if (const auto* ticket = std::get_if<ticket_view>(&pushed)) states.push_back(ticket->state);
  }
  return states;
}

client_view sim_cluster::node_at::ask(api::operation operation) {
  sim_socket& socket = connect();
  socket.send(std::move(operation));
  cluster_.world.run_until([&] { return socket.is_closed || !socket.replies.empty(); },
                           longest_wait);
  socket.hang_up();
  if (socket.replies.empty()) return error_view{refusal::unavailable, "There was no reply."};
  return socket.replies.front();
}

std::string sim_cluster::node_at::enqueue(const std::string& player, double rating,
                                          duration lease) {
  ticket_request request = duel_request(player, rating);
  request.lease = lease;
  expect<ticket_view>(ask(api::create_ticket{request}));
  return player;
}

sim_socket& sim_cluster::node_at::connect() {
  sim_socket& socket = cluster_.sockets_.emplace_back();
  socket.node = &cluster_.world.clients_of(machine_);
  socket.id = socket.node->connect([&socket](const std::optional<client_view>& pushed) {
    socket.is_closed = !pushed;
    if (pushed) socket.pushes.push_back(*pushed);
  });
  return socket;
}

bool sim_cluster::node_at::is_ready() {
  const client_view reply = ask(api::read_health{});
  const auto* health = std::get_if<health_view>(&reply);
  return health != nullptr && health->ready;
}

sim_cluster::sim_cluster(const options& wanted)
    : world{wanted.seed, wanted.nodes + wanted.spare_machines} {
  world.rules = {wanted.rules};
  world.snapshots = wanted.snapshots;
  world.ticket_rate = wanted.ticket_rate;
  world.has_history = wanted.has_history;
  for (std::size_t machine = 0; machine < wanted.nodes; ++machine) world.start(machine);
  for (std::size_t machine = 0; machine < wanted.nodes; ++machine) start(machine);
}

rulebook sim_cluster::duel_rules(const std::string& more) {
  return parse_rules("[modes.duel]\nstrategy = \"oldest_first\"\n" + more, "the story's rules");
}

ticket_request sim_cluster::duel_request(const std::string& player, double rating) {
  return {.id = player, .mode = "duel", .players = {{.id = player, .rating = rating}}};
}

void sim_cluster::start(std::size_t machine) {
  world.start(machine);
  const moment deadline = world.time.now() + longest_wait;
  while (!node(machine).is_ready()) {
    if (!world.failures.empty()) throw std::runtime_error{world.failures.back()};
    if (world.time.now() > deadline) throw std::runtime_error{"a node never became ready"};
    run_for(5ms);
  }
}

client_view sim_cluster::ask_any(const api::operation& operation) {
  for (const moment deadline = world.time.now() + longest_wait; world.time.now() < deadline;) {
    for (std::size_t machine = 0; machine < world.size(); ++machine) {
      if (!world.has_run_since(machine, world.time.now())) continue;
      client_view reply = node(machine).ask(operation);
      if (error_of(reply) != "unavailable") return reply;
    }
    run_for(20ms);
  }
  throw std::runtime_error{"no node can answer"};
}

ticket_view sim_cluster::ticket(const std::string& id) {
  return expect<ticket_view>(ask_any(api::read{{subject::kind::ticket, id}}));
}

match_id sim_cluster::match_of(const std::string& id) {
  const ticket_view seen = ticket(id);
  if (seen.state == ticket_state::matched) return seen.match->id;
  throw std::runtime_error{fmt::format("{} is {}", id, to_string(seen.state))};
}

cluster_view sim_cluster::status() {
  return expect<cluster_view>(ask_any(api::read_cluster{}));
}

std::size_t sim_cluster::sequencer() {
  return machine_named(status().sequencer);
}

std::size_t sim_cluster::owner_of(const std::string& mode) {
  for (const cluster_view::queue& queue : status().queues) {
    if (queue.mode == mode) return machine_named(queue.node);
  }
  throw std::runtime_error{"no queue has the mode " + mode};
}

std::map<std::string, std::uint64_t> counts_of(const cluster_view& cluster) {
  std::map<std::string, std::uint64_t> counts = cluster.counts;
  for (const cluster_view::queue& queue : cluster.queues) {
    counts["waiting in " + queue.mode] += queue.waiting;
  }
  return counts;
}

std::string error_of(const client_view& reply) {
  const auto* error = std::get_if<error_view>(&reply);
  return error != nullptr ? std::string{to_string(error->why)} : "";
}

}  // namespace greenroom
