#include "node/history/feed_lineage.hpp"

#include <algorithm>

namespace greenroom {

bool feed_stretch::has_place(sql_database& database, const feed_cursor& place) const {
  const sql_statement query{"SELECT event FROM @events WHERE event = $1 AND term = $2",
                            {run_numbers{run}.key_of(place.after), sql_number(place.term)}};
  return place == start || !database.select(query).empty();
}

feed_lineage::feed_lineage(sql_database& database, const history_header& header)
    : stretches_{{header.oldest_run, header.oldest}} {
  if (header.oldest_run == header.position.run) return;
  for (const sql_row& row :
       database.select({"SELECT event, term FROM @forks WHERE event > $1 ORDER BY event",
                        {run_numbers{header.oldest_run}.key_of(event_id{UINT64_MAX})}})) {
    const feed_cursor fork{run_numbers::id_in<event_id>(row.number(0)), row.number(1)};
    while (!stretches_.empty() && stretches_.back().start.after >= fork.after)
      stretches_.pop_back();
    if (!stretches_.empty()) stretches_.back().last = fork.after;
    stretches_.push_back({run_numbers::run_of(row.number(0)), fork});
  }
}

feed_stretch feed_lineage::stretch_after(event_id place) const {
  return *std::ranges::upper_bound(stretches_.begin(), stretches_.end() - 1, place, {},
                                   &feed_stretch::last);
}

bool feed_lineage::has_event(std::uint64_t key) const {
  const auto stretch = std::ranges::find(stretches_, run_numbers::run_of(key), &feed_stretch::run);
  return stretch != stretches_.end() && run_numbers::id_in<event_id>(key) <= stretch->last;
}

}  // namespace greenroom
