#include "core/matching/explain/survey.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace greenroom {
namespace {

constexpr std::size_t own_options_judged = 4;
constexpr int telling_tickets = 8;

cluster_time allowed_from(const survey::finding& found) {
  return found.objections.empty() ? always : found.objections.front().until;
}

/// The least is the ticket that is nearest to being allowed.
auto remoteness_of(const survey::finding& found) {
  const condition& asks = found.objections.front().part->asks();
  const std::optional<double> ours = number_read_by(asks, found.objections.front().against);
  const std::optional<double> theirs = number_read_by(asks, found.other);
  const cluster_time from = allowed_from(found);
  return std::tuple{from == never, !found.is_here(), found.is_here() ? from : never,
                    ours && theirs ? std::abs(*ours - *theirs) : unreachable};
}

bool has_only_objections_of(const survey::finding& found, const survey::finding& model) {
  return std::ranges::all_of(found.objections, [&](const survey::objection& each) {
    return std::ranges::count(model.objections, each.part, &survey::objection::part) > 0;
  });
}

}  // namespace

survey::finding survey::judge(candidate own, candidate other, cluster_time left_at) const {
  finding found{other, left_at};
  for (const rule_part& part : parts_) {
    cluster_time from = part.allows_from(own, other);
    candidate against = own;
    for (const candidate& mate : mates_) {
      const cluster_time theirs = part.allows_from(mate, other);
      if (theirs > from) std::tie(from, against) = std::tie(theirs, mate);
    }
    if (from <= std::min(now_, left_at)) continue;
    if (found.first_to_object == nullptr) found.first_to_object = &part;
    if (from > allowed_from(found)) found.objections.clear();
    if (from >= allowed_from(found)) found.objections.push_back({&part, from, against});
  }
  return found;
}

void survey::add(candidate other, cluster_time left_at) {
  if (other.ticket->serial == ticket_.serial) return;
  for (std::size_t option = 0; option < std::min(ticket_.option_count(), own_options_judged);
       ++option) {
    finding found = judge(candidate{ticket_, option}, other, left_at);
    const auto [place, is_new] = places_.try_emplace(other.ticket->serial, findings_.size());
    if (is_new) {
      findings_.push_back(std::move(found));
      continue;
    }
    finding& known = findings_[place->second];
    if (known.left_at == left_at && allowed_from(found) < allowed_from(known))
      known = std::move(found);
  }
}

cluster_time survey::stays_until(const entrant& other) const {
  constexpr std::size_t telling_departures = 3;
  absl::InlinedVector<duration, 32> stays;
  for (const finding& found : findings_) {
    const entrant& gone = *found.other.ticket;
    if (found.is_here() || gone.size() != other.size() ||
        gone.best_option.roles != other.best_option.roles)
      continue;
    if (found.left_at - gone.since >= now_ - other.since)
      stays.push_back(found.left_at - gone.since);
  }
  if (stays.size() < telling_departures) return other.expires;
  auto* const middle = stays.begin() + stays.size() / 2;
  std::ranges::nth_element(stays, middle);
  return std::min(other.since + *middle + 1ms, other.expires);
}

std::map<std::string, std::uint32_t> survey::turned_away() const {
  std::map<std::string, std::uint32_t> by_rule;
  for (const finding& found : findings_) {
    if (!found.objections.empty()) ++by_rule[found.first_to_object->key()];
  }
  return by_rule;
}

survey::culprit survey::find_culprit(absl::FunctionRef<bool(const entrant&)> is_of_use) const {
  std::vector<culprit> kinds;  // One for each set of parts that turns away some ticket.
  int of_use = 0;
  bool is_hopeless = true;
  for (const finding& found : findings_) {
    if (!is_of_use(*found.other.ticket)) continue;
    ++of_use;
    is_hopeless = is_hopeless && allowed_from(found) >= ticket_.expires;
    if (found.objections.empty()) continue;
    const auto kind = std::ranges::find_if(kinds, [&](const culprit& known) {
      return std::ranges::equal(known.nearest->objections, found.objections, {}, &objection::part,
                                &objection::part);
    });
    if (kind == kinds.end()) {
      kinds.push_back({&found, 1});
      continue;
    }
    ++kind->tickets;
    if (remoteness_of(found) < remoteness_of(*kind->nearest)) kind->nearest = &found;
  }

  culprit best;
  double best_weight = 0;
  for (const culprit& kind : kinds) {
    int freed = 0;
    for (const culprit& lesser : kinds) {
      if (has_only_objections_of(*lesser.nearest, *kind.nearest)) freed += lesser.tickets;
    }
    // To blame two rules says less than to blame one, so they must account for many more.
    const double weight = freed / std::pow(static_cast<double>(kind.nearest->objections.size()), 2);
    if (weight < best_weight ||
        (weight == best_weight && remoteness_of(*kind.nearest) >= remoteness_of(*best.nearest))) {
      continue;
    }
    best = {kind.nearest, freed, of_use, is_hopeless && of_use >= telling_tickets};
    best_weight = weight;
  }
  return best;
}

std::optional<double> number_read_by(const condition& asks, candidate ticket) {
  if (asks.shows == condition::figure::ping) return ticket.ticket->details().ping_here;
  const attribute* value = asks.attribute.empty() ? nullptr : ticket.ticket->find(asks.attribute);
  if (const double* number = std::get_if<double>(value)) return *number;
  const bool is_rating =
      asks.shows == condition::figure::rating || asks.attribute == rating_as_attribute;
  return is_rating && ticket.plays->rated ? std::optional{ticket.rating()} : std::nullopt;
}

}  // namespace greenroom
