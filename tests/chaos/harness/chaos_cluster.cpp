#include "tests/chaos/harness/chaos_cluster.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tests/processes/eventually.hpp"
#include "tests/processes/programs.hpp"
#include "tests/promises/checkers.hpp"
#include "tests/promises/ticket_story.hpp"

namespace greenroom {
namespace {

std::map<std::string, std::uint64_t> counts_of(test_cluster& cluster, std::size_t node) {
  const nlohmann::json view = cluster.get(node, "/v1/cluster").body;
  std::map<std::string, std::uint64_t> counts = view.at("counts");
  for (const nlohmann::json& queue : view.at("queues")) {
    counts["waiting"] += queue.at("waiting").get<std::uint64_t>();
  }
  return counts;
}

/// The ledger has forgotten all, so the whole feed comes from history.
void audit_history(const test_cluster& cluster, std::string cursor, const history& seen,
                   chaos_verdict& verdict) {
  std::map<std::string, std::string> lives;
  for (bool has_more = true; has_more;) {
    const api_reply page = cluster.get(0, "/v1/events?limit=4096&cursor=" + cursor);
    if (page.status != 200) return verdict.breaches.push_back("History: " + page.body.dump());
    for (const nlohmann::json& event : page.body.at("events")) {
      const std::string type = event.at("type");
      if (std::stoull(event.at("cursor").get<std::string>()) != ++verdict.events_in_history) {
        return verdict.breaches.push_back("History: out of place: " + event.dump());
      }
      if (type == "ticket_created" || type == "ticket_matched" || type == "ticket_cancelled" ||
          type == "ticket_expired") {
        lives[event.at("ticket").at("id")] += type + " ";
      }
    }
    cursor = page.body.at("next");
    has_more = !page.body.at("events").empty();
  }
  for (const auto& [id, story] : stories_of(seen)) {
    if (story.ending == nullptr ||
        lives[id] == fmt::format("ticket_created ticket_{} ", to_string(story.ending->state)))
      continue;
    verdict.breaches.push_back(fmt::format("History: {} ended as {}, and history has: {}", id,
                                           to_string(story.ending->state), lives[id]));
  }
}

}  // namespace

chaos_cluster::chaos_cluster(const chaos_plan& plan)
    : etcd_{plan.store == chaos_store::etcd ? std::make_optional<local_etcd>(etcd_program())
                                            : std::nullopt},
      postgres_{plan.store == chaos_store::postgres
                    ? std::make_unique<test_postgres>(
                          postgres_root(), postgres_plan{.has_standby = true,
                                                         .settings = {"synchronous_commit = off"}})
                    : nullptr},
      nodes_{{.config = rules_for(plan.players),
              .nodes = 0,
              .journal = etcd_       ? etcd_->journal_url()
                         : postgres_ ? postgres_->journal_url()
                                     : "",
              .flags = {fmt::format("--snapshot-every={}", plan.snapshot_every)}}} {
  for (std::size_t node = 0; node < size; ++node) {
    nodes_.add_node();
    if (plan.with_relays) route_through_relays(node);
    start_node(node);
  }
  for (std::size_t node = 0; node < size; ++node) nodes_.node(node).wait_until_ready();
  feed_start_ = nodes_.get(0, "/v1/events").body.at("next");
  crowd_.emplace(nodes_.urls(), plan.players);
  crowd_->next_match();
}

void chaos_cluster::route_through_relays(std::size_t node) {
  std::vector<std::string>& arguments = nodes_.node(node).spec().arguments;
  arguments.push_back("--advertise=" +
                      link_relays_.emplace_back(nodes_.peer_port(node).number()).address());

  // Each node lists the members in another order, so that all of them are in use.
  std::deque<link_relay>& relays = journal_relays_.emplace_back();
  std::vector<std::uint16_t> ports = postgres_ ? postgres_->ports() : std::vector<std::uint16_t>{};
  while (etcd_ && ports.size() < etcd_->size())
    ports.push_back(etcd_->client_port(ports.size()).number());
  std::vector<std::string> members;
  while (members.size() < ports.size()) {
    members.push_back(relays.emplace_back(ports[(node + members.size()) % ports.size()]).address());
  }
  nodes_.node(node).spec().environment["GREENROOM_JOURNAL"] =
      postgres_ ? postgres_->journal_url("greenroom", members)
                : fmt::format("etcd://{}/greenroom", fmt::join(members, ","));
}

void chaos_cluster::kill_node(std::size_t node) {
  // A dead node's machine refuses connections, so its relay has to as well.
  set_links_to(node, link_relay::condition::closed);
  nodes_.node(node).kill();
}

void chaos_cluster::start_node(std::size_t node) {
  set_links_to(node, link_relay::condition::open);
  nodes_.node(node).start();
}

void chaos_cluster::restart_node(std::size_t node) {
  local_server& server = nodes_.node(node);
  if (server.stop() != 0) throw std::runtime_error{server.name() + " did not stop cleanly"};
  start_node(node);
}

void chaos_cluster::set_links_to(std::size_t node, link_relay::condition wanted) {
  if (!link_relays_.empty()) link_relays_[node].set(wanted);
}

void chaos_cluster::set_journal_of(std::size_t node, link_relay::condition wanted) {
  for (link_relay& relay : journal_relays_.at(node)) relay.set(wanted);
}

void chaos_cluster::recover() {
  for (std::size_t member = 0; etcd_ && member < etcd_->size(); ++member) {
    etcd_->member(member).wait_until_ready();
  }
  for (std::size_t node = 0; node < nodes_.size(); ++node) nodes_.node(node).wait_until_ready();
  players().spread();
  players().next_match();
}

chaos_verdict chaos_cluster::judge() {
  history seen = players().finish();
  crowd_.reset();
  seen.final_counts = counts_at_rest(nodes_, 2min);

  chaos_verdict verdict{.breaches = check_promises(seen)};
  for (const auto& [id, story] : stories_of(seen)) {
    verdict.acknowledged += story.was_acknowledged() ? 1 : 0;
    if (story.ending == nullptr) continue;
    ++(story.ending->state == ticket_state::matched     ? verdict.matched
       : story.ending->state == ticket_state::cancelled ? verdict.cancelled
                                                        : verdict.expired);
  }
  if (!etcd_) audit_history(nodes_, feed_start_, seen, verdict);
  for (const exchange_seen& one : seen.exchanges) {
    if (!std::holds_alternative<no_answer>(one.answer)) continue;
    ++verdict.repeated;
    verdict.longest_repeat =
        std::max(verdict.longest_repeat, std::chrono::round<duration>(one.answered - one.asked));
  }
  return verdict;
}

decltype(history::final_counts) counts_at_rest(test_cluster& cluster, duration patience) {
  decltype(history::final_counts) counts;
  for (std::size_t node = 0; node < cluster.size(); ++node) {
    auto& own = counts[cluster.node(node).name()];
    const auto is_at_rest = [&] {
      own = counts_of(cluster, node);
      return std::ranges::all_of(own, [](const auto& count) { return count.second == 0; });
    };
    if (!eventually(is_at_rest, patience, 250ms)) break;
  }
  return counts;
}

}  // namespace greenroom
