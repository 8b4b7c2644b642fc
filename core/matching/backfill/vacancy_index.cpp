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

}  // namespace

void vacancy_index::insert(const listed_match& listed) {
  const std::optional<double> middle = listed.match->middle_rating();
  const std::string key = listed.match->key();
  for (const vacancy& free : listed.match->vacancies()) {
    shelves_[key][{free, !middle}].insert({middle.value_or(0), listed});
  }
}

void vacancy_index::erase(const listed_match& listed) {
  const std::optional<double> middle = listed.match->middle_rating();
  const auto of_key = shelves_.find(listed.match->key());
  if (of_key == shelves_.end()) return;
  for (const vacancy& free : listed.match->vacancies()) {
    const auto shelf = of_key->second.find({free, !middle});
    shelf->second.erase({middle.value_or(0), listed});
    if (shelf->second.empty()) of_key->second.erase(shelf);
  }
  if (of_key->second.empty()) shelves_.erase(of_key);
}

std::vector<vacancy_index::opening> vacancy_index::openings_for(match_search& search,
                                                                const entrant& ticket) const {
  const mode_rules& mode = search.mode;
  const std::int64_t work_limit = search.work + work_on_openings;
  std::vector<std::pair<double, opening>> scored;

  const auto look_along = [&](const absl::btree_set<entry>& shelf, candidate as) {
    int wanted = openings_compared;
    int refusals_left = openings_refused;
    walk_outwards(shelf, as.rating(), [&](const entry& next) {
      const listed_match& listed = next.who;
      const double gap =
          std::abs(listed.match->middle_rating().value_or(as.rating()) - as.rating());
      if (mode.window && gap > widest(*mode.window)) return false;
      if (listed.match->could_take(search, as)) {
        const double credit = credit_for_waiting(mode, search.now - listed.since);
        scored.emplace_back(gap + concession_cost * as.plays->concessions - credit,
                            opening{listed.id, as});
        --wanted;
      } else {
        --refusals_left;
      }
      return wanted > 0 && refusals_left > 0 && search.work < work_limit;
    });
  };
  const auto look_under = [&](const std::string& wanted) {
    const auto of_key = shelves_.find(wanted);
    if (of_key == shelves_.end()) return;
    for (std::size_t i = 0; i < ticket.option_count(); ++i) {
      const candidate as{ticket, i};
      for (const auto& [kind, shelf] : of_key->second) {
        ++search.work;
        if (kind.free.suits(as.offers().front().roles, as.size())) look_along(shelf, as);
      }
    }
  };
  const std::string key = search.rules.key_of(ticket);
  look_under(key);
  if (const std::string broad = search.rules.broad_key_of(ticket); broad != key) look_under(broad);

  std::ranges::stable_sort(scored, {}, &std::pair<double, opening>::first);
  std::vector<opening> best;
  for (const auto& [score, found] : scored) {
    if (std::ranges::count(best, found.id, &opening::id) == 0) best.push_back(found);
    if (std::ssize(best) == openings_compared) break;
  }
  return best;
}

}  // namespace greenroom
