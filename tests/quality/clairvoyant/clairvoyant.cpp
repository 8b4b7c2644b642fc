#include "clairvoyant.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <queue>
#include <tuple>

#include <lemon/matching.h>
#include <lemon/smart_graph.h>

namespace greenroom {
namespace {

constexpr double window_start = 50;
constexpr double window_step = 25;
constexpr double seconds_per_step = 10;
constexpr double window_max = 300;
constexpr double timeout_seconds = 300;
/// LEMON is exact with whole numbers.
constexpr double units_per_point = 1000;
constexpr std::size_t fewest_partners = 16;

/// What the two cost together if they meet as soon as both windows allow.
std::optional<double> cost_of_pair(const foreseen_arrival& a, const foreseen_arrival& b) {
  const double gap = std::abs(a.rating - b.rating);
  const double younger_wait =
      gap <= window_start ? 0 : std::ceil((gap - window_start) / window_step) * seconds_per_step;
  const double older_wait = younger_wait + std::abs(a.second - b.second);
  if (gap > window_max || older_wait > timeout_seconds) return std::nullopt;
  return 2 * gap + cost_per_second * (younger_wait + older_wait);
}

struct possible_pair {
  double cost = 0;
  int first = 0;
  int second = 0;

  [[nodiscard]] auto key() const { return std::tie(cost, first, second); }
  bool operator<(const possible_pair& other) const { return key() < other.key(); }
  bool operator==(const possible_pair& other) const { return key() == other.key(); }
};

/// Each arrival's cheapest partners.
std::vector<possible_pair> cheapest_pairs(const std::vector<foreseen_arrival>& arrivals,
                                          std::size_t partners) {
  std::vector<possible_pair> pairs;
  const auto count = static_cast<int>(arrivals.size());
  for (int one = 0; one < count; ++one) {
    std::priority_queue<possible_pair> kept;
    for (const int direction : {-1, 1}) {
      for (int other = one + direction; other >= 0 && other < count; other += direction) {
        const double apart = std::abs(arrivals[one].second - arrivals[other].second);
        const bool hopeless = kept.size() == partners && cost_per_second * apart > kept.top().cost;
        if (hopeless || apart > timeout_seconds) break;
        if (const auto cost = cost_of_pair(arrivals[one], arrivals[other])) {
          kept.push({*cost, std::min(one, other), std::max(one, other)});
          if (kept.size() > partners) kept.pop();
        }
      }
    }
    for (; !kept.empty(); kept.pop()) pairs.push_back(kept.top());
  }
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

/// The most that disjoint pairs can save against everybody expiring.
std::int64_t greatest_saving(std::size_t players, const std::vector<possible_pair>& pairs) {
  using graph_type = lemon::SmartGraph;
  using savings_type = graph_type::EdgeMap<std::int64_t>;
  graph_type graph;
  savings_type savings{graph};
  while (static_cast<std::size_t>(graph.nodeNum()) < players) graph.addNode();
  for (const possible_pair& pair : pairs) {
    savings.set(
        graph.addEdge(graph_type::nodeFromId(pair.first), graph_type::nodeFromId(pair.second)),
        std::llround((2 * cost_of_expiry - pair.cost) * units_per_point));
  }
  lemon::MaxWeightedMatching<graph_type, savings_type> best{graph, savings};
  best.run();
  return best.matchingWeight();
}

}  // namespace

double clairvoyant_cost(const std::vector<foreseen_arrival>& arrivals) {
  // A busy trace has too many pairs to solve whole, and the dear ones are of no use. So each
  // arrival is offered its cheapest partners, and twice as many until that saves no more.
  std::int64_t saving = -1;
  for (std::size_t partners = fewest_partners;; partners *= 2) {
    const std::int64_t more = greatest_saving(arrivals.size(), cheapest_pairs(arrivals, partners));
    if (more == saving) break;
    saving = more;
  }
  return cost_of_expiry -
         static_cast<double>(saving) / units_per_point / static_cast<double>(arrivals.size());
}

}  // namespace greenroom
