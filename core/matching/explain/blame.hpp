#pragma once

// The sentences that name a rule: what it asks, the ticket's value, and when it gives way. Each
// function adds them to an explanation, and the rule to its `blamed`.

#include <deque>
#include <string>
#include <string_view>

#include "core/matching/explain/survey.hpp"
#include "messages/explanation.hpp"

namespace greenroom {

/// For a ticket whose `playable_from` has not come.
void blame_own_ticket(explanation& told, const mode_rules& mode, const std::deque<rule_part>& parts,
                      const entrant& ticket, cluster_time now);

/// `whom` is what the culprit's count is of, such as "other tickets". A time is given only if it
/// comes before the nearest of them is gone, at `gone_at`.
void blame_for_turning_away(explanation& told, const survey& seen, const survey::culprit& culprit,
                            std::string_view whom, cluster_time gone_at);

/// For a part that stands between the ticket and this match. `other_deal_at` is when those who are
/// in its range make a match that the rules allow, or `never`.
void blame_for_match(explanation& told, const rule_part& part, const entrant& ticket,
                     const team_split& match, cluster_time other_deal_at, cluster_time now);

/// Adds how wide the ticket's rating window is and when it next widens, if the mode has one.
void explain_window(explanation& told, const mode_rules& mode, const entrant& ticket,
                    cluster_time now);

/// As in "1 player" and "2 tank players".
[[nodiscard]] std::string players_in_words(int count, std::string_view kind = {});

}  // namespace greenroom
