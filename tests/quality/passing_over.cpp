// The checker knows the rules only through `broken_rules`, and tries every group in every split.

#include <algorithm>

#include <fmt/format.h>

#include "tests/quality/checked_run.hpp"
#include "tests/quality/fairness.hpp"
#include "tests/quality/workloads.hpp"
#include "tests/support/rule_checker.hpp"
#include "tools/terminal/text_table.hpp"

namespace greenroom {
namespace {

/// As docs/rules.md has it, for the default window and timeout.
constexpr duration overdue = 3min;

/// What became of a ticket. Times are on the trace's clock.
struct fate {
  ticket_request request;
  duration came{};
  duration left{};
  bool expired = false;
  std::vector<std::string> overdue_mates;  ///< The tickets of its match that were overdue by then.
};

class rescue_checker {
public:
  rescue_checker(const rulebook& book, std::vector<fate> fates)
      : book_{book}, mode_{book.modes.at("game")}, fates_{std::move(fates)} {}

  /// Whether, once it was overdue, tickets waited with it who could have played with it before any
  /// of them expired, and none of whom played with another overdue ticket instead.
  bool was_passed_over(std::size_t expired) {
    match_ = {.region = mode_.regions.front()};
    for (const team_rules& team : mode_.teams) match_.teams.push_back({.name = team.name});
    subject_ = expired;
    group_.clear();
    return seats(expired, 0, 0);
  }

private:
  bool seats(std::size_t ticket, std::size_t team, std::size_t next) {
    std::vector<seat>& taken = match_.teams[team].seats;
    const std::vector<player_request>& players = fates_[ticket].request.players;
    if (taken.size() + players.size() > mode_.teams[team].max) return false;
    for (std::size_t i = 0; i < players.size(); ++i) {
      taken.push_back({ticket_serial{ticket}, static_cast<std::uint16_t>(i), players[i].rating});
    }
    group_.push_back(ticket);
    const bool found = wait_together() && completes(next);
    group_.pop_back();
    taken.resize(taken.size() - players.size());
    return found;
  }

  bool completes(std::size_t next) {
    if (std::ssize(match_.seats()) == mode_.teams[0].max * std::ssize(mode_.teams)) {
      return is_allowed_in_time();
    }
    for (; next < fates_.size(); ++next) {
      for (std::size_t team = 0; next != subject_ && team < mode_.teams.size(); ++team) {
        if (seats(next, team, next + 1)) return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool wait_together() const {
    duration from = fates_[subject_].came + overdue;
    duration until = duration::max();
    for (const std::size_t member : group_) {
      from = std::max(from, fates_[member].came);
      until = std::min(until, fates_[member].left);
    }
    return from <= until;
  }

  [[nodiscard]] bool is_allowed_in_time() const {
    const auto is_in_group = [&](const std::string& id) {
      return std::ranges::any_of(group_,
                                 [&](std::size_t one) { return fates_[one].request.id == id; });
    };
    // A queue shares its wake-ups, and rests after a search, so the last second does not count.
    const duration last = fates_[std::ranges::min(group_)].came + mode_.timeout - 1s;
    std::map<ticket_serial, checked_ticket> tickets;
    for (const std::size_t member : group_) {
      const fate& its = fates_[member];
      if (its.came > last || !std::ranges::all_of(its.overdue_mates, is_in_group)) return false;
      tickets[ticket_serial{member}] = {its.request, last - its.came};
    }
    return broken_rules(book_, "game", tickets, match_).empty();
  }

  const rulebook& book_;
  const mode_rules& mode_;
  std::vector<fate> fates_;  ///< By arrival.
  std::size_t subject_ = 0;
  std::vector<std::size_t> group_;
  lineup match_;
};

std::vector<fate> fates_in(const trace& arrivals, const std::string& keys) {
  std::vector<fate> fates(arrivals.rows.size());
  const auto note_end = [&](const simulated_ticket& ended) {
    fates.at(ended.row.line - 1) = {ended.row.request, ended.row.time,
                                    ended.row.time + ended.waited,
                                    ended.state == ticket_state::expired};
  };
  // Every row is taken, so serials count the rows.
  const auto note_mates = [&](const simulated_match& made) {
    for (const auto& [one, waited] : made.waits) {
      for (const auto& [other, unused] : made.waits) {
        if (waited < overdue) continue;
        fates.at(number_of(other) - 1)
            .overdue_mates.push_back(fates.at(number_of(one) - 1).request.id);
      }
    }
  };
  run(arrivals, keys, {note_mates, note_end});
  return fates;
}

}  // namespace

bool measure_passing_over(std::uint64_t seeds) {
  constexpr std::uint64_t traces_per_seed = 100;
  constexpr std::size_t tickets_per_trace = 30;
  text_table table{{"mode", "tickets", "expired", "could have played"}};
  std::size_t passed_over_in_all = 0;
  for (const std::string keys : {"team_size = 1", "team_size = 2"}) {
    for (const std::string more : {"", "window_rule = 'either'", "strategy = 'oldest_first'"}) {
      const std::string all_keys = fmt::format("{}\n{}", keys, more);
      const rulebook book = rules_of_game(all_keys);
      std::size_t expired = 0;
      std::size_t passed_over = 0;
      for (std::uint64_t seed = 0; seed < seeds * traces_per_seed; ++seed) {
        const trace arrivals = team_trace({.per_second = 0.1}, tickets_per_trace, seed);
        const std::vector<fate> fates = fates_in(arrivals, all_keys);
        rescue_checker checker{book, fates};
        for (std::size_t i = 0; i < fates.size(); ++i) {
          expired += fates[i].expired ? 1 : 0;
          passed_over += fates[i].expired && checker.was_passed_over(i) ? 1 : 0;
        }
      }
      passed_over_in_all += passed_over;
      table.add({more.empty() ? keys : fmt::format("{}, {}", keys, more),
                 fmt::to_string(seeds * traces_per_seed * tickets_per_trace),
                 fmt::to_string(expired), fmt::to_string(passed_over)});
    }
  }
  fmt::print("Small, thin traces: no ticket that expires could have played\n\n{}\n",
             table.to_string());
  return passed_over_in_all == 0;
}

}  // namespace greenroom
