#include "tests/chaos/harness/faults.hpp"

#include <algorithm>
#include <thread>

#include <fmt/format.h>

namespace greenroom {
namespace {

/// Past the time after which a silent node is replaced, so that some faults outlast it.
constexpr duration longest_fault = 2500ms;
constexpr duration longest_gap = 300ms;

}  // namespace

fault_injector::fault_injector(chaos_cluster& cluster, std::uint64_t seed)
    : cluster_{cluster}, random_{seed} {
  using enum layer;
  using enum victims;
  using enum link_relay::condition;
  const auto on_node = [&](void (local_server::*act)()) -> action {
    return [&cluster, act](std::size_t node) { (cluster.nodes().node(node).*act)(); };
  };
  const auto links = [&](link_relay::condition wanted) -> action {
    return [&cluster, wanted](std::size_t node) { cluster.set_links_to(node, wanted); };
  };
  const auto calls = [&](link_relay::condition wanted) -> action {
    return [&cluster, wanted](std::size_t node) { cluster.set_journal_of(node, wanted); };
  };
  const action kill = std::bind_front(&chaos_cluster::kill_node, &cluster);
  const action start = std::bind_front(&chaos_cluster::start_node, &cluster);
  const action pause = on_node(&local_server::pause);
  const action resume = on_node(&local_server::resume);

  kinds_ = {
      {"SIGKILL of the sequencer", nodes, sequencer, kill, start},
      {"SIGKILL of another node", nodes, other_node, kill, start},
      {"SIGKILL of two nodes", nodes, any_two, kill, start},
      {"SIGKILL of all nodes", nodes, all, kill, start},
      {"SIGSTOP of the sequencer", nodes, sequencer, pause, resume},
      {"SIGSTOP of another node", nodes, other_node, pause, resume},
      {"SIGSTOP of all nodes", nodes, all, pause, resume},
      {"links to the sequencer refused", network, sequencer, links(closed), links(open)},
      {"links to the sequencer silent", network, sequencer, links(silent), links(open)},
      {"all links refused", network, all, links(closed), links(open)},
      {"the sequencer cut off from the store", network, sequencer, calls(silent), calls(open)},
      {"another node cut off from the store", network, other_node, calls(closed), calls(open)},
  };
  std::ranges::move(faults_of_store(), std::back_inserter(kinds_));
}

std::vector<fault_injector::fault> fault_injector::faults_of_store() {
  using enum layer;
  using enum victims;
  if (test_postgres* server = cluster_.postgres()) {
    const action kill = [server](std::size_t) { server->kill(); };
    return {
        {"SIGKILL of PostgreSQL", store, any_one, kill, [server](std::size_t) { server->start(); }},
        {"SIGSTOP of PostgreSQL", store, any_one, [server](std::size_t) { server->pause(); },
         [server](std::size_t) { server->resume(); }},
        {"a failover of PostgreSQL", store, any_one, kill,
         [server](std::size_t) { server->fail_over(); }},
    };
  }
  const auto on_member = [this](void (local_server::*act)()) -> action {
    return [this, act](std::size_t member) { (cluster_.etcd().member(member).*act)(); };
  };
  const action kill = on_member(&local_server::kill);
  const action start = on_member(&local_server::start);
  const action pause = on_member(&local_server::pause);
  const action resume = on_member(&local_server::resume);
  return {
      {"SIGKILL of an etcd member", store, any_one, kill, start},
      {"SIGSTOP of an etcd member", store, any_one, pause, resume},
      {"SIGKILL of two etcd members", store, any_two, kill, start},
      {"SIGSTOP of two etcd members", store, any_two, pause, resume},
      {"SIGKILL of all etcd members", store, all, kill, start},
  };
}

void fault_injector::inject(std::size_t faults) {
  while (faults > 0) {
    const std::vector<const fault*> round = deal(std::min<std::size_t>(faults, 1 + random_() % 3));
    run_round(round);
    faults -= round.size();
  }
}

std::vector<const fault_injector::fault*> fault_injector::deal(std::size_t most) {
  if (deck_.empty()) {
    for (const fault& kind : kinds_) deck_.push_back(&kind);
    std::ranges::shuffle(deck_, random_);
  }
  std::vector<const fault*> round;
  std::erase_if(deck_, [&](const fault* next) {
    if (round.size() == most || std::ranges::count(round, next->strikes, &fault::strikes) > 0) {
      return false;
    }
    round.push_back(next);
    return true;
  });
  return round;
}

std::vector<std::size_t> fault_injector::choose(victims whom, std::size_t sequencer) {
  constexpr std::size_t size = chaos_cluster::size;
  if (whom == victims::sequencer) return {sequencer};
  if (whom == victims::other_node) return {(sequencer + 1 + random_() % (size - 1)) % size};
  std::vector<std::size_t> chosen{0, 1, 2};
  std::ranges::shuffle(chosen, random_);
  chosen.resize(whom == victims::any_one ? 1 : whom == victims::any_two ? 2 : size);
  return chosen;
}

void fault_injector::run_round(const std::vector<const fault*>& round) {
  const std::size_t sequencer = cluster_.nodes().sequencer();
  std::vector<std::pair<const fault*, std::vector<std::size_t>>> struck;
  std::vector<std::string> names;
  for (const fault* kind : round) {
    wait_up_to(longest_gap);
    struck.emplace_back(kind, choose(kind->whom, sequencer));
    std::ranges::for_each(struck.back().second, kind->begin);
    ++tally_[kind->name];
    names.push_back(kind->name);
  }
  wait_up_to(longest_fault);
  std::ranges::shuffle(struck, random_);
  for (const auto& [kind, chosen] : struck) {
    wait_up_to(longest_gap);
    std::ranges::for_each(chosen, kind->end);
  }
  try {
    cluster_.recover();
  } catch (const std::exception& error) {
    throw std::runtime_error{fmt::format("after {}: {}", fmt::join(names, " and "), error.what())};
  }
}

void fault_injector::wait_up_to(duration longest) {
  std::this_thread::sleep_for(duration{random_() % longest.count()});
}

}  // namespace greenroom
