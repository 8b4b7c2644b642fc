#include "core/ledger/ledger.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "core/ledger/older_halls.hpp"
#include "core/ledger/transitions/transitions.hpp"
#include "messages/codec.hpp"
#include "messages/overloaded.hpp"

namespace greenroom {
namespace {

/// No node sends a span that the cluster's clock could overflow by.
template <class Command>
bool has_absurd_span(const Command& asked) {
  const overloaded is_absurd{[](duration span) { return span < 0s || span > longest_span; },
                             [](const auto& /*other_field*/) { return false; }};
  bool found = false;
  asked.with_fields([&](const auto&... fields) { found = (is_absurd(fields) || ...); });
  return found;
}

/// Reads the ticket in it too. A damaged one that was let in would throw later, halfway through
/// some other command.
command read_next_command(std::string_view& rest) {
  auto asked = decode_next<command>(rest);
  if (const auto* creation = std::get_if<create_ticket>(&asked))
    std::ignore = creation->body.unpack();
  return asked;
}

template <class Id, class Table>
void keep_each_existing_once(std::vector<Id>& ids, const Table& table) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  std::erase_if(ids, [&](Id id) { return table.find(id) == nullptr; });
}

}  // namespace

template <class Command>
outcome run_command(ledger_data& db, const Command& asked) {
  // This declares each command's function in `commands/`, so that no header has to list them.
  extern outcome run(ledger_data&, const Command&);
  return has_absurd_span(asked) ? refuse(refusal::invalid_request) : run(db, asked);
}

std::vector<submission_outcomes> ledger::apply(const batch& next) {
  invariant(next.position == db_.mark.position + 1, "batches are applied in order");
  ledger_data::for_each_table([&](auto& each) { each.pack(next.time); }, db_);
  db_.mark.position = next.position;
  if (next.position == 1) db_.format = next.format;
  // Before time passes, so that even this batch's first event is the new term's.
  for (const member_change& change : next.member_changes) {
    if (const auto* successor = std::get_if<take_over>(&change)) db_.begin_term(successor->entropy);
  }
  const auto is_loss = [](const member_change& change) {
    return !std::holds_alternative<admit_node>(change);
  };
  if (next.follows_stall || std::ranges::any_of(next.member_changes, is_loss))
    db_.checks.excuse_all();
  if (next.date != calendar_time{}) db_.date = next.date;
  advance(next.time);

  for (const member_change& change : next.member_changes) {
    const std::optional<incarnation> ended = db_.nodes.apply(change);
    if (!ended) continue;
    db_.leases.restart_those_kept_by(*ended, now());
    db_.presences.restart_those_kept_by(*ended, now());
    db_.server_leases.restart_those_kept_by(*ended, now());
  }
  if (!next.member_changes.empty()) {
    db_.nodes.place_queues();
    db_.changes.placement = true;
  }
  if (next.format != db_.format) raise_format(next.format);
  if (db_.first_date == calendar_time{}) db_.first_date = db_.date;
  if (next.long_outage > duration::zero()) end_what_outage_outlasted(db_, next.long_outage);
  if (next.follows_outage) suspend_until_heard(db_);

  std::vector<submission_outcomes> results;
  for (const submission& offered : next.submissions) {
    if (db_.nodes.take(offered)) results.push_back({offered.sender, run_all(offered)});
  }
  return results;
}

void ledger::raise_format(format_number format) {
  const auto knows_it = [&](const cluster_member& member) {
    return member.node.newest_format >= format;
  };
  invariant(format > db_.format, "the format never falls");
  invariant(std::ranges::all_of(nodes().members(), knows_it), "every member knows the format");
  const format_number before = std::exchange(db_.format, format);
  if (older_formats::has_no_hall_actors(before)) older_formats::give_halls_presence(db_);
  if (older_formats::has_format_1_match_rules(before)) note_earlier_leavers(db_);
  db_.add_to_digest(format);
}

std::vector<outcome> ledger::run_all(const submission& taken) {
  if (taken.needs_format > db_.format) return {refuse(refusal::format_not_in_force)};
  std::vector<outcome> outcomes;
  try {
    for (std::string_view rest = taken.commands.view(); !rest.empty();) {
      outcomes.push_back(apply(read_next_command(rest), taken.sender));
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

ledger_changes ledger::take_changes() {
  keep_each_existing_once(db_.changes.tickets, db_.tickets);
  keep_each_existing_once(db_.changes.matches, db_.matches);
  keep_each_existing_once(db_.changes.halls, db_.halls);
  keep_each_existing_once(db_.changes.parties, db_.parties);
  return std::exchange(db_.changes, {});
}

outcome ledger::apply(const command& asked, incarnation sender) {
  db_.sender = sender;
  const outcome result =
      std::visit([this](const auto& held) { return run_command(db_, held); }, asked);
  db_.add_to_digest(result.refused ? 1 : 0);
  return result;
}

cluster_time ledger::next_deadline() const {
  cluster_time next = never;
  ledger_data::for_each_table([&](const auto& each) { next = std::min(next, each.next_due()); },
                              db_);
  return next;
}

void ledger::advance(cluster_time time) {
  invariant(time >= now(), "time does not run backwards");
  db_.mark.time = time;
  db_.events.trim(time - db_.book().retention);
  for (std::size_t handled = 0; handled < deadlines_per_batch; ++handled) {
    std::optional<cluster_time> due = next_deadline();
    if (due > time) return;
    const auto handle_if_first = [&]<class Table>(Table& each) {
      if constexpr (Table::has_deadlines) {
        if (each.next_due() != due) return;
        due.reset();
        on_due(db_, each);
      }
    };
    // Of rows that are due together, leases go first, and then the tables in their order.
    handle_if_first(db_.leases);
    ledger_data::for_each_table(handle_if_first, db_);
  }
}

}  // namespace greenroom
