#include "tools/simulate/warnings.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

namespace greenroom {
namespace {

/// Both are shares of all tickets.
constexpr double clearly_fewer = 0.03;
constexpr double few_matched = 0.8;

double share_of_tickets(const mode_headline& mode, std::size_t part) {
  return static_cast<double>(part) / static_cast<double>(std::max<std::size_t>(mode.tickets(), 1));
}

double matched_share(const trial& run) {
  return run.figures == nullptr ? 0 : share_of_tickets(*run.figures, run.figures->all.matched);
}

const trial& best_of(std::span<const trial> trials) {
  return *std::ranges::max_element(trials, {}, matched_share);
}

struct loss {
  double share = 0;
  std::string words;
};

std::array<loss, 5> losses_in(const mode_headline& mode) {
  const fate_figures& all = mode.all;
  const auto ended = [&](std::size_t count, const char* how) {
    const double percent = 100 * all.share(count).value_or(0);
    return loss{share_of_tickets(mode, count),
                fmt::format("{:.{}f}% {}", percent, percent < 10 ? 1 : 0, how)};
  };
  const auto apart = [&](std::size_t count, const char* how) {
    return loss{share_of_tickets(mode, count), fmt::format("{} {}", count, how)};
  };
  return {ended(all.gave_up, "gave up"), ended(all.expired, "expired"),
          ended(all.declined, "declined"), apart(all.still_waiting, "still waiting"),
          apart(mode.refused, "refused")};
}

std::string chief_loss(const mode_headline& mode, const mode_headline& best) {
  std::array<loss, 5> own = losses_in(mode);
  const std::array<loss, 5> usual = losses_in(best);
  for (std::size_t i = 0; i < own.size(); ++i) own.at(i).share -= usual.at(i).share;
  return std::ranges::max_element(own, {}, &loss::share)->words;
}

/// `setting` comes before a trial's name.
void warn_of_losses(const std::string& mode, std::span<const trial> trials,
                    const std::string& setting, std::vector<std::string>& warnings) {
  const std::vector<std::string> losses = losses_among(trials);
  std::vector<std::string> losers;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (!losses[i].empty()) losers.push_back(fmt::format("{} ({})", trials[i].name, losses[i]));
  }
  if (losers.empty()) return;
  warnings.push_back(fmt::format(
      "In {0}, fewer players get a match with {1}{2} than with {1}{3}. Waits and gaps count only "
      "those who were matched, so there they look better than they are.",
      mode, setting, fmt::join(losers, ", "), best_of(trials).name));
}

void warn_of_few_matches(const std::string& mode, const trial& run,
                         std::vector<std::string>& warnings) {
  if (run.figures == nullptr || matched_share(run) >= few_matched) return;
  constexpr double worth_naming = 0.01;
  std::vector<std::string> causes;
  for (const loss& each : losses_in(*run.figures)) {
    if (each.share >= worth_naming) causes.push_back(each.words);
  }
  warnings.push_back(fmt::format(
      "In {}, only {} of {} tickets get a match with {} ({}). Waits and gaps count only those.",
      mode, run.figures->all.matched, run.figures->tickets(), run.name, fmt::join(causes, ", ")));
}

bool are_all_alike(std::span<const trial> trials) {
  const auto differ = [](const trial& one, const trial& other) {
    if (one.figures == nullptr || other.figures == nullptr) return one.figures != other.figures;
    return *one.figures != *other.figures;
  };
  return trials.size() > 1 && std::ranges::adjacent_find(trials, differ) == trials.end();
}

bool brings_rating(const player_request& player, const std::string& mode) {
  if (player.rating_in(mode)) return true;
  const std::string prefix = mode + ':';
  const auto for_role = player.ratings.lower_bound(prefix);
  return for_role != player.ratings.end() && for_role->first.starts_with(prefix);
}

void warn_of_newcomers(const study& done, const trace& arrivals,
                       std::vector<std::string>& warnings) {
  const auto keeps_ratings = [&](const std::string& mode) {
    return std::ranges::any_of(done.runs, [&](const study::run& run) {
      const auto found = run.rules.book.modes.find(mode);
      return found != run.rules.book.modes.end() && found->second.ratings != rating_system::none &&
             found->second.rating_from.empty();
    });
  };
  std::map<std::string, std::size_t> unrated;
  for (const trace_row& row : arrivals.rows) {
    const auto count_in = [&](const std::string& mode) {
      const auto is_rated = [&](const player_request& one) { return brings_rating(one, mode); };
      if (!std::ranges::all_of(row.request.players, is_rated) && keeps_ratings(mode)) {
        ++unrated[mode];
      }
    };
    count_in(row.request.mode);
    std::ranges::for_each(row.request.also, count_in);
  }
  for (const auto& [mode, count] : unrated) {
    warnings.push_back(fmt::format(
        "In {}, {} {} no rating for a player, who so starts as a newcomer. Waits and gaps then "
        "look better than they are. --ratings takes a file from `greenroom ratings export`.",
        mode, count, count == 1 ? "ticket brings" : "tickets bring"));
  }
}

}  // namespace

std::vector<std::string> losses_among(std::span<const trial> trials) {
  std::vector<std::string> losses(trials.size());
  if (trials.empty()) return losses;
  const trial& best = best_of(trials);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].figures != nullptr &&
        matched_share(trials[i]) <= matched_share(best) - clearly_fewer) {
      losses[i] = chief_loss(*trials[i].figures, *best.figures);
    }
  }
  return losses;
}

std::vector<std::string> warnings_of(const study& done, const trace& arrivals) {
  std::vector<std::string> warnings;
  warn_of_newcomers(done, arrivals, warnings);
  for (const std::string& mode : done.modes()) {
    const std::vector<trial> runs = done.configurations_in(mode);
    const std::vector<trial> points = done.sweep_in(mode);
    warn_of_few_matches(mode, best_of(runs), warnings);
    warn_of_losses(mode, runs, "", warnings);
    warn_of_losses(mode, points, done.sweep_key + " at ", warnings);
    if (are_all_alike(runs)) {
      warnings.push_back(fmt::format("In {}, {} has the same waits, gaps and outcomes as {}.", mode,
                                     runs.back().name, runs.front().name));
    }
    if (are_all_alike(points)) {
      warnings.push_back(
          fmt::format("In {}, sweeping {} changes nothing in the waits, the gaps or the outcomes.",
                      mode, done.sweep_key));
    }
  }
  return warnings;
}

}  // namespace greenroom
