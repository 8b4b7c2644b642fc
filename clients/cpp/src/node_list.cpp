#include "node_list.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>

namespace greenroom::client {
namespace {

constexpr duration first_back_off{10};
constexpr std::size_t most_back_off_doublings = 5;

std::minstd_rand& chance() {
  thread_local std::minstd_rand source{std::random_device{}()};
  return source;
}

std::size_t random_below(std::size_t bound) {
  return std::uniform_int_distribution<std::size_t>{0, bound - 1}(chance());
}

}  // namespace

node_list::node_list(reactor& driver, const options& chosen) {
  if (chosen.urls.empty()) throw std::invalid_argument{"a connection needs a node's URL"};
  nodes_.reserve(chosen.urls.size());
  for (const std::string& url : chosen.urls) {
    nodes_.push_back({parse_node_url(url)});
    if (nodes_.back().address.secure) trust_ = trust_in(driver, chosen.ca);
  }
  // Each client has a round of its own, so that those who lose a node spread over all the others.
  std::vector<std::size_t> round(size());
  std::iota(round.begin(), round.end(), 0);
  std::ranges::shuffle(round, chance());
  for (std::size_t i = 0; i < size(); ++i) nodes_[round[i]].next = round[(i + 1) % size()];

  at_ = home_ = chosen.home.value_or(random_below(size()));
  if (home_ >= size()) throw std::invalid_argument{"`home` is not the index of one of the URLs"};
}

wire::plan node_list::plan_for(std::string path) const {
  return {nodes_[at_].address, trust_, std::move(path)};
}

void node_list::note(std::string trouble, clock::time_point now, duration retry_after) {
  nodes_[at_].trouble = std::move(trouble);
  nodes_[at_].resumes = std::max(resumes(), now + retry_after);
}

void node_list::move_on(clock::time_point now) {
  at_ = nodes_[at_].next;
  const std::size_t rounds = ++failures_ / size();
  if (rounds == 0) return;
  // Up to twice as long, so that clients who lost the same node do not come back in step.
  const std::size_t least = std::size_t{1} << std::min(rounds, most_back_off_doublings);
  const auto steps = static_cast<duration::rep>(least + random_below(least));
  nodes_[at_].resumes = std::max(resumes(), now + steps * first_back_off);
}

std::string node_list::troubles() const {
  std::string told;
  for (const known_node& node : nodes_) {
    if (node.trouble.empty()) continue;
    told.append(told.empty() ? "" : "; ").append(to_string(node.address) + ": " + node.trouble);
  }
  return told;
}

}  // namespace greenroom::client
