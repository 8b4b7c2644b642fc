#include "core/ledger/tables/hall_table.hpp"

#include <algorithm>

namespace greenroom {

std::vector<ticket_serial> hall_record::tickets() const {
  std::vector<ticket_serial> serials;
  for (const hall_member& member : members) {
    if (member.has_ticket()) serials.push_back(member.ticket);
  }
  std::ranges::sort(serials);
  serials.erase(std::unique(serials.begin(), serials.end()), serials.end());
  return serials;
}

hall_table::hall_table(stored rows) : basic_table{std::move(rows)} {
  rows_.for_each([this](hall_id id, const hall_record& hall) {
    if (!hall.has_ended()) index(id, hall);
  });
}

void hall_table::index(hall_id id, const hall_record& hall) {
  open_.insert(id);
  if (!hall.room) return;
  open_private_.insert(id);
  by_code_.emplace(hall.room->code, id);
  for (const hall_member& member : hall.members) {
    if (!member.has_ticket()) kept_seats_.emplace(member.id, id);
  }
}

hall_id hall_table::with_code(std::string_view code) const {
  const auto found = by_code_.find(code);
  return found == by_code_.end() ? hall_id{} : found->second;
}

void hall_table::add(hall_id id, hall_record hall) {
  index(id, rows_.insert(id, std::move(hall)));
}

void hall_table::end(hall_id id, cluster_time due) {
  hall_record& hall = edit(id);
  open_.erase(id);
  open_private_.erase(id);
  if (hall.room) by_code_.erase(hall.room->code);
  hall.members.shrink_to_fit();
  set_due(id, hall, due);
}

void hall_table::keep_seat(hall_id id, hall_member& member) {
  member.ticket = {};
  kept_seats_.emplace(member.id, id);
}

hall_id hall_table::keeping_seat_of(std::string_view player) const {
  const auto kept = kept_seats_.find(player);
  return kept == kept_seats_.end() ? hall_id{} : kept->second;
}

hall_id hall_table::take_kept_seat(std::string_view player) {
  const auto kept = kept_seats_.empty() ? kept_seats_.end() : kept_seats_.find(player);
  return kept == kept_seats_.end() ? hall_id{} : kept_seats_.extract(kept).mapped();
}

void hall_table::count(table_counts& counts) const {
  counts.insert({{"halls", size()},
                 {"open_halls", open_.size()},
                 {"codes", by_code_.size()},
                 {"private_halls", open_private_.size()},
                 {"kept_seats", kept_seats_.size()}});
}

}  // namespace greenroom
