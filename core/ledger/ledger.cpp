#include "core/ledger/ledger.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

#include "core/invariant.hpp"
#include "core/ledger/older_formats.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

/// No node sends a span that the cluster's clock could overflow by.
bool has_absurd_span(const command& asked) {
  const auto is_absurd = [](duration span) { return span < 0s || span > std::chrono::years{1000}; };
  if (const auto* creation = std::get_if<create_ticket>(&asked)) {
    return is_absurd(creation->timeout) || is_absurd(creation->lease);
  }
  const auto* claim = std::get_if<claim_tickets>(&asked);
  return claim != nullptr && is_absurd(claim->hold);
}

template <class Id, class Table>
void keep_each_existing_once(std::vector<Id>& ids, const Table& table) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  std::erase_if(ids, [&](Id id) { return table.find(id) == nullptr; });
}

}  // namespace

ledger::ledger(ledger_state state) : state_{std::move(state)} {
  const auto index_deadlines = [&](deadline::kind of, const auto& table) {
    table.for_each([&](auto id, const auto& record) {
      if (record.due != never) deadlines_.insert({record.due, of, number_of(id)});
    });
  };
  index_deadlines(deadline::kind::ticket, state_.tickets);
  index_deadlines(deadline::kind::lease, state_.leases);
  index_deadlines(deadline::kind::match, state_.matches);
  index_deadlines(deadline::kind::meeting, state_.meetings);
  index_deadlines(deadline::kind::hall, state_.halls);
  index_deadlines(deadline::kind::guess, state_.guesses);
  index_deadlines(deadline::kind::cooldown, state_.cooldowns);

  state_.tickets.for_each([&](auto serial, const auto& ticket) { index_ticket(serial, ticket); });
  state_.meetings.for_each([&](auto id, const auto& met) { index_meeting(id, met); });
  state_.halls.for_each([&](hall_id id, const hall_record& hall) {
    if (hall.has_ended()) return;
    ++open_halls_;
    if (hall.room) index_private_hall(id, hall);
  });
  state_.guesses.for_each([&](auto, const auto& guess) { index_guess(guess); });
  state_.matches.for_each([&](match_id id, const match_record& match) {
    if (match.awaits_server) awaiting_server_.insert(id);
  });
  state_.cooldowns.for_each([&](auto id, const auto& kept) { cooldowns_of_[kept.player] = id; });
  state_.ratings.for_each(
      [&](auto id, const auto& kept) { ratings_of_[kept.player].push_back(id); });
}

std::vector<submission_outcomes> ledger::apply(const batch& next) {
  invariant(next.position == state_.mark.position + 1, "batches are applied in order");
  state_.mark.position = next.position;
  if (next.position == 1) state_.format = next.format;
  // Before time passes, so that even this batch's first event is the new term's.
  for (const roster_change& change : next.roster) {
    if (const auto* successor = std::get_if<take_over>(&change)) begin_term(successor->entropy);
  }
  const auto is_loss = [](const roster_change& change) {
    return !std::holds_alternative<admit_node>(change);
  };
  if (next.follows_stall || std::ranges::any_of(next.roster, is_loss)) excuse_checks();
  advance(next.time);

  for (const roster_change& change : next.roster) {
    if (const auto ended = state_.nodes.apply(change)) restart_leases_kept_by(*ended);
  }
  if (!next.roster.empty()) {
    state_.nodes.place_queues();
    changes_.placement = true;
  }
  if (next.format != state_.format) raise_format(next.format);

  std::vector<submission_outcomes> results;
  for (const submission& offered : next.submissions) {
    if (state_.nodes.take(offered)) results.push_back({offered.sender, run_all(offered)});
  }
  return results;
}

void ledger::begin_term(std::uint64_t entropy) {
  if (entropy == 0) return;
  state_.last_private_hall = id_run_start<hall_id>(entropy);
  state_.last_round = id_run_start<match_id>(entropy);
  // In a new journal, so is the place before the first event.
  const event_id first{state_.mark.position == 1 && state_.last_event == event_id{}
                           ? 0
                           : number_of(state_.last_event) + 1};
  state_.terms.begin(entropy, first, feed_start());
}

void ledger::raise_format(format_number format) {
  const auto knows_it = [&](const cluster_member& member) {
    return member.node.newest_format >= format;
  };
  invariant(format > state_.format, "the format never falls");
  invariant(std::ranges::all_of(nodes().members(), knows_it), "every member knows the format");
  state_.format = format;
  absorb(format);
}

std::vector<outcome> ledger::run_all(const submission& taken) {
  if (taken.needs_format > state_.format) return {refuse(refusal::format_not_in_force)};
  std::vector<outcome> outcomes;
  try {
    for (std::string_view rest = taken.commands.view(); !rest.empty();) {
      outcomes.push_back(apply(decode_next<command>(rest), taken.sender));
    }
  } catch (const unknown_field&) {
    throw;  // Its author's ledger took it, so to refuse it would be to differ.
  } catch (const decode_error&) {
    // Stopping here would stop every node, on every replay.
    outcomes.push_back(refuse(refusal::invalid_request));
  } catch (const broken_invariant& error) {
    throw broken_invariant{fmt::format("{}, at command {} of submission {} from incarnation {}",
                                       error.what(), outcomes.size(), taken.sequence,
                                       number_of(taken.sender))};
  }
  return outcomes;
}

outcome ledger::apply(const command& asked, incarnation sender) {
  const outcome result =
      has_absurd_span(asked)
          ? refuse(refusal::invalid_request)
          : std::visit([&](const auto& held) { return run(held, sender); }, asked);
  absorb(result.refused ? 1 : 0);
  return result;
}

void ledger::advance(cluster_time time) {
  invariant(time >= now(), "time does not run backwards");
  state_.mark.time = time;
  trim_feed();
  for (std::size_t met = 0; met < deadlines_per_batch && next_deadline() <= time; ++met) {
    meet(deadline{*deadlines_.begin()});
  }
}

void ledger::meet(const deadline& due) {
  const ticket_serial serial{due.id};
  const match_id match{due.id};
  switch (due.of) {
    case deadline::kind::lease:
      return let_lease_lapse(serial);
    case deadline::kind::ticket:
      if (has_ended(state_.tickets.at(serial).state)) return forget(serial);
      return time_out(serial, {"timeout", "No match was found in time."});
    case deadline::kind::match:
      return meet_match_deadline(match);
    case deadline::kind::meeting:
      return forget_meeting(match);
    case deadline::kind::hall:
      return meet_hall_deadline(hall_id{due.id});
    case deadline::kind::guess:
      return forget_guess(guess_id{due.id});
    case deadline::kind::cooldown:
      return forgive(cooldown_id{due.id});
  }
}

outcome ledger::run(const pass_time& /*asked*/, incarnation /*sender*/) {
  return {};
}

outcome ledger::run(const load_rules& asked, incarnation /*sender*/) {
  if (state_.key_seed.empty() && !asked.key_seed.empty()) {
    state_.key_seed = asked.key_seed;
    changes_.placement = true;
  }
  if (state_.last_loaded && !asked.replace) return {};

  const bool is_new = !is_file_unchanged(asked);
  state_.last_loaded = std::make_shared<rulebook>(asked.rules);
  state_.file_checksum = asked.file_checksum;
  if (is_new) enact(asked.rules);
  return {.is_new = is_new};
}

bool ledger::is_file_unchanged(const load_rules& asked) const {
  if (!state_.last_loaded) return false;
  if (*state_.last_loaded == asked.rules) return true;
  if (asked.file_checksum == 0) return false;
  return state_.file_checksum == 0
             ? older_formats::could_be_same_file(*state_.last_loaded, asked.rules)
             : state_.file_checksum == asked.file_checksum;
}

outcome ledger::run(const report_journal& asked, incarnation /*sender*/) {
  state_.journal = asked;
  return {};
}

outcome ledger::run(const apply_rules& asked, incarnation /*sender*/) {
  if (asked.rules == state_.rules->book) return {};
  if (asked.replaces && *asked.replaces != state_.rules->version) {
    return refuse(refusal::rules_conflict);
  }
  enact(asked.rules);
  return {};
}

void ledger::enact(const rulebook& book) {
  // A claim was judged by the old rules, which the new ones may contradict.
  for (auto id = state_.matches.after({}); id; id = state_.matches.after(*id)) {
    if (state_.matches.at(*id).state == match_state::forming) release(*id);
  }
  state_.rules = std::make_shared<rules_in_force>(
      rules_in_force{state_.rules->version + 1, book, state_.nodes.set_queues(queues_for(book))});
  state_.shortages.clear();
  changes_.placement = true;

  review_halls();
  for (auto serial = state_.tickets.after({}); serial; serial = state_.tickets.after(*serial)) {
    for (const queue_id queue : queue_list{state_.tickets.at(*serial).queues}) {
      if (nodes().queue(queue).in_force) continue;
      leave_queue(*serial, queue,
                  {"rules_changed", "The rules have changed, and no longer have its queue."});
    }
  }
}

const mode_rules* ledger::mode_of(queue_id queue) const {
  const auto& modes = state_.rules->book.modes;
  const auto found = modes.find(nodes().queue(queue).name.mode);
  return found == modes.end() ? nullptr : &found->second;
}

ledger_changes ledger::take_changes() {
  keep_each_existing_once(changes_.tickets, state_.tickets);
  keep_each_existing_once(changes_.matches, state_.matches);
  keep_each_existing_once(changes_.halls, state_.halls);
  return std::exchange(changes_, {});
}

void ledger::absorb(std::uint64_t fact) {
  // Batches store digests, so this is part of the format.
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  constexpr int rotation = 23;
  state_.mark.digest = (std::rotl(state_.mark.digest, rotation) + fact + 1) * odd_multiplier;
}

}  // namespace greenroom
