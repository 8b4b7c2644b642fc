#include "tools/simulate/headlines.hpp"

#include <algorithm>

namespace greenroom {
namespace {

std::optional<double> share_among(std::size_t part, std::size_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

fate_figures fate_figures_of(const fate_tally& tally) {
  return {.matched = tally.waits.size(),
          .gave_up = tally.cancelled - tally.declined,
          .declined = tally.declined,
          .expired = tally.expired,
          .no_answer = tally.no_answer,
          .still_waiting = tally.still_waiting,
          .wait = figures_of(tally.waits)};
}

mode_headline headline_of(const mode_summary& mode) {
  const auto even = static_cast<std::size_t>(std::ranges::count(mode.party_gaps, 0.0));
  mode_headline figures{
      .all = fate_figures_of(mode),
      .refused = mode.refused_count(),
      .matches = mode.matches,
      .rating_gap = figures_of(mode.gaps),
      .team_gap = figures_of(mode.team_gaps),
      .party_gap = figures_of(mode.party_gaps),
      .uneven_party_share = share_among(mode.party_gaps.size() - even, mode.party_gaps.size()),
      .first_idol_share = share_among(mode.first_idols.granted, mode.first_idols.asked),
      .bot_share = share_among(mode.bot_seats, mode.seats)};
  choice_tally first_roles;
  for (const auto& [name, role] : mode.by_role) {
    figures.by_role[name] = {fate_figures_of(role.asked),
                             share_among(role.first_choices.granted, role.first_choices.asked),
                             role.played_waits.size(), figures_of(role.played_waits)};
    first_roles.asked += role.first_choices.asked;
    first_roles.granted += role.first_choices.granted;
  }
  figures.first_role_share = share_among(first_roles.granted, first_roles.asked);
  for (const auto& [size, tally] : mode.by_party_size) {
    figures.by_party_size[size] = fate_figures_of(tally);
  }
  return figures;
}

}  // namespace

std::optional<double> fate_figures::share(std::size_t part) const {
  return share_among(part, ended());
}

headlines headlines_of(const simulation_summary& summary) {
  headlines all;
  for (const auto& [name, mode] : summary) all[name] = headline_of(mode);
  return all;
}

}  // namespace greenroom
