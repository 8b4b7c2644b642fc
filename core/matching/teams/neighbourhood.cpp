#include "core/matching/teams/neighbourhood.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/matching/queue/supply.hpp"

namespace greenroom {
namespace {

/// However many kinds of ticket wait, a search compares only so many with each other.
constexpr std::size_t largest_field = 1024;

}  // namespace

neighbourhood::neighbourhood(const seating& seats, candidate lead, candidates others)
    : lead_{lead} {
  by_rating_.reserve(others.size() + 1);
  for (std::size_t i = others.size(); i-- > 0;) {
    if (others[i].rating() < lead.rating()) by_rating_.push_back(others[i]);
  }
  by_rating_.push_back(lead);
  for (const candidate& other : others) {
    if (other.rating() >= lead.rating()) by_rating_.push_back(other);
  }
  if (!std::ranges::is_sorted(by_rating_, {}, &candidate::rating)) {
    std::ranges::stable_sort(by_rating_, {}, &candidate::rating);
  }
  for (const candidate& member : by_rating_) {
    players_ += member.ticket->fill ? member.size() : seats.largest_team;
  }
  if (players_ >= seats.total) find_stretch(seats);
}

void neighbourhood::find_stretch(const seating& seats) {
  const candidates all = by_rating_;
  const auto lead = static_cast<std::size_t>(std::ranges::find(all, lead_) - all.begin());
  supply held{seats};
  double narrowest = unreachable;
  for (std::size_t start = 0, end = 0; start <= lead; held.remove(all[start++])) {
    while (end <= lead || !held.covers()) {
      if (end == all.size()) return;
      held.add(all[end++]);
    }
    const double span = all[end - 1].rating() - all[start].rating();
    if (span < narrowest || stretch_size_ == 0) {
      narrowest = span;
      stretch_start_ = start;
      stretch_size_ = end - start;
    }
  }
}

std::vector<candidate> neighbourhood::ranked(const match_search& search) const {
  const candidates stretch = narrowest_stretch();
  const double centre = search.mode.strategy == match_strategy::adaptive && !stretch.empty()
                            ? stretch.front().rating() / 2 + stretch.back().rating() / 2
                            : lead_.rating();
  std::vector<std::pair<double, candidate>> scored;
  scored.reserve(by_rating_.size());
  for (const candidate& other : by_rating_) {
    if (other == lead_) continue;
    scored.emplace_back(std::abs(other.rating() - centre) + preference_cost(search, lead_, other),
                        other);
  }
  std::ranges::sort(scored, [](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    return std::tie(a.second.ticket->serial, a.second.plays->index) <
           std::tie(b.second.ticket->serial, b.second.plays->index);
  });
  scored.resize(std::min(scored.size(), largest_field));

  std::vector<candidate> order;
  order.reserve(scored.size() + 1);
  order.push_back(lead_);
  for (const auto& [score, other] : scored) order.push_back(other);
  return order;
}

}  // namespace greenroom
