#include "core/matching/backfill/newcomers.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/matching/backfill/evenness.hpp"
#include "core/matching/search/patience.hpp"

namespace greenroom {
namespace {

/// Of each lane, how many tickets may be turned away, and how many more than there are seats for
/// are compared.
constexpr int applicants_refused = 256;
constexpr int spare_applicants = 16;
/// What may be spent on other picks when the first ones leave the teams uneven.
constexpr std::int64_t work_on_other_picks = 20'000;

std::vector<candidate> applicants_for(match_search& search, const open_match& match) {
  const std::vector<vacancy> vacancies = match.vacancies();
  const std::optional<double> middle = match.middle_rating();
  const double farthest = middle && search.mode.window ? widest(*search.mode.window) : unreachable;
  int seats = 0;
  for (std::size_t team = 0; team < match.teams().size(); ++team) seats += match.free_seats(team);

  // Whoever comes must suit everyone who is there, and so the first of them.
  const candidate_index& index = search.waiting.index();
  const auto choice =
      middle ? index.quickest_for(*match.everyone().front().ticket) : index.everything();
  candidate_list found;
  for (const auto& [name, of_label] : choice.shelves) {
    for (const auto& lane_of_kind : of_label->lanes) {
      const lane_kind& kind = lane_of_kind.first;
      ++search.work;
      const auto suits = [&](const vacancy& free) { return free.suits(kind.roles, kind.size); };
      if (std::ranges::none_of(vacancies, suits)) continue;
      int wanted = seats / kind.size + spare_applicants;
      int refusals_left = applicants_refused;
      lane_of_kind.second.walk_from(middle.value_or(0), [&](candidate other) {
        if (std::abs(other.rating() - middle.value_or(0)) > farthest) return false;
        if (!match.could_take(search, other)) return --refusals_left > 0 && !search.over_budget();
        found.push_back(other);
        return --wanted > 0;
      });
    }
  }
  if (choice.shelves.size() > 1) remove_repeats(found);
  return {found.begin(), found.end()};
}

void rank_applicants(const match_search& search, const open_match& match,
                     std::vector<candidate>& applicants) {
  const std::optional<double> ideal = levelling_rating(search.mode, match);
  std::ranges::stable_sort(applicants, {}, [&](candidate one) {
    const double gap = ideal ? std::abs(one.rating() - *ideal) : 0;
    const double credit = credit_for_waiting(search.mode, search.now - one.ticket->since);
    return std::pair{gap + concession_cost * one.plays->concessions - credit, one.ticket->serial};
  });
}

/// Takes applicants in their order, and backs up for as long as the teams end uneven.
struct applicant_picker {
  match_search& search;
  open_match& match;
  std::optional<std::int64_t> work_limit;  ///< From the first time that it backs up.

  [[nodiscard]] bool exhausted() const { return work_limit && search.work > *work_limit; }

  /// Adds one or more of these, or returns false and adds none.
  bool pick(candidates applicants) {
    for (std::size_t i = 0; i < applicants.size() && !exhausted(); ++i) {
      const candidate next = applicants[i];
      const std::vector<std::size_t> teams = teams_to_join(search, match, next);
      if (teams.empty() || !match.welcomes(search, next)) continue;
      for (std::size_t tried = 0; tried < teams.size() && !exhausted(); ++tried) {
        match.add(next, teams[tried]);
        if (pick(applicants.subspan(i + 1)) || is_even_enough(search, match)) return true;
        match.remove(next.ticket->serial);
        if (!work_limit) work_limit = search.work + work_on_other_picks;
      }
    }
    return false;
  }
};

}  // namespace

bool add_newcomers(match_search& search, open_match& match, std::optional<candidate> caller) {
  std::vector<candidate> applicants = applicants_for(search, match);
  if (caller && std::ranges::count(applicants, *caller) == 0) applicants.push_back(*caller);
  if (applicants.empty()) return false;
  rank_applicants(search, match, applicants);
  return applicant_picker{search, match}.pick(applicants);
}

}  // namespace greenroom
