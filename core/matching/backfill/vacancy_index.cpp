#include "core/matching/backfill/vacancy_index.hpp"

#include <algorithm>
#include <cmath>

#include "core/matching/queue/outward_walk.hpp"
#include "core/matching/search/patience.hpp"

namespace greenroom {
namespace {

/// Of each shelf, how many matches may turn a ticket away, and how many are compared.
constexpr int openings_refused = 128;
constexpr int openings_compared = 8;
/// Past this much work, a ticket looks at only the nearest match of each further shelf.
constexpr std::int64_t work_on_openings = 50'000;

/// The steps in which half spreads are rounded, up to the widest window.
constexpr double spread_steps = 64;

}  // namespace

/// What one ticket finds on the shelves.
class vacancy_index::survey {
public:
  survey(match_search& search, const entrant& ticket)
      : search_{search}, ticket_{ticket}, work_limit_{search.work + work_on_openings} {}

  void look_under(const shelves& all) {
    for (std::size_t i = 0; i < ticket_.option_count(); ++i) {
      const candidate as{ticket_, i};
      for (const auto& [kind, shelf] : all) {
        ++search_.work;
        if (is_out_of_reach(search_, as, as.rating() + kind.half_spread - rounding_of(as))) break;
        if (kind.free.suits(as.offers().front().roles, as.size())) look_along(kind, shelf, as);
      }
    }
  }

  std::vector<std::pair<double, opening>> scored;

private:
  /// More than the sums of ratings here can be wrong by. The match itself has the last word.
  static double rounding_of(candidate as) { return (1 + std::abs(as.rating())) * 1e-9; }

  void look_along(const shelf_kind& kind, const absl::btree_set<entry>& shelf, candidate as) {
    int wanted = openings_compared;
    int refusals_left = openings_refused;
    walk_outwards(shelf, as.rating(), [&](const entry& next) {
      const listed_match& listed = next.who;
      const double gap = kind.is_deserted ? 0 : std::abs(next.rating - as.rating());
      if (is_out_of_reach(search_, as, as.rating() + gap + kind.half_spread - rounding_of(as))) {
        return false;
      }
      if (listed.match->could_take(search_, as)) {
        const double credit = credit_for_waiting(search_.mode, search_.now - listed.since);
        scored.emplace_back(gap + concession_cost * as.plays->concessions - credit,
                            opening{listed.id, as});
        --wanted;
      } else {
        --refusals_left;
      }
      return wanted > 0 && refusals_left > 0 && search_.work < work_limit_;
    });
  }

  match_search& search_;
  const entrant& ticket_;
  std::int64_t work_limit_;
};

std::vector<std::pair<vacancy_index::section, vacancy_index::shelf_kind>> vacancy_index::places_of(
    const open_match& match) const {
  const bool is_deserted = match.everyone().empty();
  std::vector<section> sections;
  if (const auto all =
          is_deserted ? labellings{} : rules_.labels_of(*match.everyone().front().ticket);
      all.empty()) {
    sections.emplace_back(match.key(), std::nullopt);
  } else {
    for (const label own : all.front().own) sections.emplace_back(match.key(), own);
  }
  const double step = mode_.window ? widest(*mode_.window) / spread_steps : 0;
  const double half_spread =
      step > 0 && step != lifted ? std::floor(match.half_spread() / step) * step : 0;

  std::vector<std::pair<section, shelf_kind>> places;
  for (const vacancy& free : match.vacancies()) {
    for (const section& under : sections) {
      places.emplace_back(under, shelf_kind{half_spread, free, is_deserted});
    }
  }
  return places;
}

void vacancy_index::insert(const listed_match& listed) {
  const entry added{listed.match->middle_rating().value_or(0), listed};
  for (const auto& [under, kind] : places_of(*listed.match)) sections_[under][kind].insert(added);
}

void vacancy_index::erase(const listed_match& listed) {
  const entry gone{listed.match->middle_rating().value_or(0), listed};
  for (const auto& [under, kind] : places_of(*listed.match)) {
    const auto of_section = sections_.find(under);
    const auto shelf = of_section->second.find(kind);
    shelf->second.erase(gone);
    if (shelf->second.empty()) of_section->second.erase(shelf);
    if (of_section->second.empty()) sections_.erase(of_section);
  }
}

std::vector<vacancy_index::opening> vacancy_index::openings_for(match_search& search,
                                                                const entrant& ticket) const {
  survey seen{search, ticket};
  const auto look_under = [&](const section& wanted) {
    if (const auto at = sections_.find(wanted); at != sections_.end()) seen.look_under(at->second);
  };
  const std::string key = rules_.key_of(ticket);
  if (const labellings all = rules_.labels_of(ticket); all.empty() || all.front().sought.empty()) {
    for (auto at = sections_.lower_bound({key, {}});
         at != sections_.end() && at->first.first == key; ++at) {
      seen.look_under(at->second);
    }
  } else {
    look_under({key, {}});
    for (const label sought : all.front().sought) look_under({key, sought});
  }
  if (const std::string broad = rules_.broad_key_of(ticket); broad != key) look_under({broad, {}});

  auto& scored = seen.scored;
  std::ranges::stable_sort(scored, {}, &std::pair<double, opening>::first);
  std::vector<opening> best;
  for (const auto& [score, found] : scored) {
    if (std::ranges::count(best, found.id, &opening::id) == 0) best.push_back(found);
    if (std::ssize(best) == openings_compared) break;
  }
  return best;
}

}  // namespace greenroom
