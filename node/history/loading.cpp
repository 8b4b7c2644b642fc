#include "node/history/loading.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

namespace greenroom {
namespace {

/// Returns the id of each one's match, if it has one.
std::map<std::uint64_t, std::string> load_tickets(sql_database& database,
                                                  const std::set<std::uint64_t>& keys,
                                                  loaded_rows& into) {
  sql_statement query{
      "SELECT ticket, created_at, match_id, packed FROM @tickets WHERE ticket IN $list"};
  for (const std::uint64_t key : keys) {
    if (!into.tickets.contains(key)) query.list.push_back(std::to_string(key));
  }
  std::map<std::uint64_t, std::string> matches;
  if (query.list.empty()) return matches;
  for (const sql_row& row : database.select(query)) {
    ticket_view& ticket = into.tickets[row.number(0)] = unpack_ticket(row.text(3));
    ticket.serial = run_numbers::id_in<ticket_serial>(row.number(0));
    ticket.date = row.time(1);
    if (!row.text(2).empty()) matches.emplace(row.number(0), row.text(2));
  }
  return matches;
}

/// A match that has yet to be given its tickets.
struct bare_match {
  loaded_match loaded;
  std::shared_ptr<match_view> view;
  std::set<std::uint64_t> tickets;
};

bare_match read_match(const sql_row& row) {
  packed_match kept = unpack_match(row.text(4));
  const auto ending =
      row.text(5).empty() ? nullptr : std::make_shared<match_ending>(unpack_ending(row.text(5)));
  bare_match match{.view = std::make_shared<match_view>(
                       match_view{.id = parse_match_id(row.text(0)).value_or(match_id{}),
                                  .state = ending ? match_state::closed : match_state::playing,
                                  .version = static_cast<std::uint32_t>(row.number(6)),
                                  .mode = std::string{row.text(2)},
                                  .players = kept.players,
                                  .server = kept.server,
                                  .backfill = kept.backfill,
                                  .ending = ending,
                                  .date = row.time(1),
                                  .is_from_history = true})};
  match.loaded = {{match.view, std::move(kept.departed), std::move(kept.erased)},
                  row.number(3),
                  std::string{row.text(4)}};
  const run_numbers run = match.loaded.run();
  kept.players->for_each_place([&](const seat& taken, std::size_t /*team*/) {
    match.tickets.insert(run.key_of(taken.ticket));
  });
  for (const departure& gone : match.loaded.departed)
    match.tickets.insert(run.key_of(gone.was.ticket));
  return match;
}

}  // namespace

history_header read_header(sql_database& database) {
  const std::vector<sql_row> rows =
      database.select({"SELECT cluster_id, written, written_term, bytes_ever, lost_events, oldest, "
                       "oldest_term, bytes_dropped FROM @history"});
  if (rows.size() != 1)
    throw std::runtime_error{"history is damaged: its table `history` does not have one row"};
  const sql_row& row = rows.front();
  return {{row.number(0),
           run_numbers::run_of(row.number(1)),
           {run_numbers::id_in<event_id>(row.number(1)), row.number(2)},
           row.number(3),
           row.number(4)},
          {run_numbers::id_in<event_id>(row.number(5)), row.number(6)},
          run_numbers::run_of(row.number(5)),
          row.number(7)};
}

sql_statement while_still_at(const history_position& position, std::string_view assignments,
                             const std::vector<sql_value>& values) {
  sql_statement guard{
      fmt::format("UPDATE @history SET {} WHERE cluster_id = $1 AND written = $2", assignments),
      {sql_number(position.cluster), run_numbers{position.run}.key_of(position.written.after)}};
  guard.values.insert(guard.values.end(), values.begin(), values.end());
  return guard;
}

void change_as_writer(sql_database& database, const sql_statement& guard,
                      std::span<const sql_change> changes) {
  if (!database.change(guard, changes))
    throw std::runtime_error{"another node has written to it meanwhile"};
}

loaded_rows load_rows(sql_database& database, const std::set<std::uint64_t>& tickets,
                      std::set<std::string> matches) {
  loaded_rows loaded;
  const std::map<std::uint64_t, std::string> match_of = load_tickets(database, tickets, loaded);
  for (const auto& [ticket, match] : match_of) matches.insert(match);
  if (matches.empty()) return loaded;

  std::vector<bare_match> found;
  std::set<std::uint64_t> seated;
  for (const sql_row& row :
       database.select({"SELECT match_id, started_at, mode, last_event, matches.packed, "
                        "results.packed, version "
                        "FROM @matches LEFT JOIN @results USING (match_id) WHERE match_id IN $list",
                        {},
                        {matches.begin(), matches.end()}})) {
    const bare_match& match = found.emplace_back(read_match(row));
    seated.insert(match.tickets.begin(), match.tickets.end());
  }
  load_tickets(database, seated, loaded);

  for (bare_match& match : found) {
    if (!std::ranges::all_of(match.tickets,
                             [&](std::uint64_t key) { return loaded.tickets.contains(key); }))
      continue;
    for (const std::uint64_t key : match.tickets)
      match.view->tickets.emplace_back(loaded.tickets.at(key).serial, loaded.tickets.at(key).body);
    loaded.matches.emplace(to_string(match.view->id), std::move(match.loaded));
  }
  for (const auto& [ticket, id] : match_of) {
    if (const auto match = loaded.matches.find(id); match != loaded.matches.end())
      loaded.tickets.at(ticket).match = match->second.view;
  }
  return loaded;
}

}  // namespace greenroom
