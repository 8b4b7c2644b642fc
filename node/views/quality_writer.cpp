#include "node/views/quality_writer.hpp"

namespace greenroom {
namespace {

/// `per_unit` is how many of the histogram's steps make one of the units that clients see.
void add_distribution(record_writer& out, std::string_view name, const histogram& values,
                      double per_unit = 1) {
  if (values.count() == 0) return out.add(name, nullptr);
  record_writer fields{out.key(name)};
  fields.add("mean", values.mean() / per_unit);
  fields.add("p50", values.percentile(0.5) / per_unit);
  fields.add("p90", values.percentile(0.9) / per_unit);
  fields.add("p99", values.percentile(0.99) / per_unit);
  fields.add("max", static_cast<double>(values.max()) / per_unit);
}

void add_rate(record_writer& out, std::string_view name, std::optional<double> rate) {
  if (!rate) return out.add(name, nullptr);
  out.add(name, *rate);
}

void add_band(record_writer& out, const band_wins& band, const std::vector<std::string>& sides) {
  out.add("band", band.name());
  out.add("from", band.from);
  out.add("to", band.to);
  out.add("games", band.games);
  out.add("draws", band.draws);
  writer& list = out.key("sides");
  list.list_of(sides.size());
  for (std::size_t side = 0; side < sides.size(); ++side) {
    record_writer each{list};
    each.add("side", sides[side]);
    each.add("wins", band.wins[side]);
    each.add("win_rate", band.win_rate(side));
  }
}

void add_queues(record_writer& out, const quality_report& report, bool with_recent) {
  out.add_records("queues", report.queues, [&](record_writer& each, const queue_quality& queue) {
    each.add("mode", queue.name.mode);
    each.add("region", queue.name.region);
    if (with_recent) {
      record_writer recent{each.key("recent")};
      add_fields(recent, queue.recent);
    }
    record_writer total{each.key("total")};
    add_fields(total, queue.total);
    each.add_records("win_rates", queue.bands, [&](record_writer& row, const band_wins& band) {
      add_band(row, band, queue.sides);
    });
  });
  out.add_records("warnings", report.warnings,
                  [](record_writer& each, const quality_warning& warning) {
                    each.add("mode", warning.queue.mode);
                    each.add("region", warning.queue.region);
                    each.add("side", warning.side);
                    each.add("band", warning.band);
                    each.add("win_rate", warning.win_rate);
                    each.add("games", warning.games);
                    each.add("message", warning.message());
                  });
}

}  // namespace

void add_fields(record_writer& out, const quality_tally& tally) {
  constexpr double milliseconds = 1000;
  record_writer counts{out.key("counts")};
  counts.add("matched", tally.matched);
  counts.add("cancelled", tally.cancelled);
  counts.add("expired", tally.expired);
  counts.add("matches", tally.matches);
  counts.add("rematches", tally.rematches);
  counts.add("ready_checks", tally.ready_checks);
  counts.add("failed_ready_checks", tally.failed_ready_checks);
  counts.add("allocations", tally.allocations);
  counts.add("failed_allocations", tally.failed_allocations);
  counts.add("results", tally.results);
  add_distribution(out, "wait", tally.wait, milliseconds);
  add_distribution(out, "rating_gap", tally.rating_gap);
  add_distribution(out, "team_gap", tally.team_gap);
  add_distribution(out, "ping", tally.ping);
  add_rate(out, "cancel_rate", tally.cancel_rate());
  add_rate(out, "expiry_rate", tally.expiry_rate());
  add_rate(out, "failed_accept_rate", tally.failed_accept_rate());
  add_rate(out, "failed_allocation_rate", tally.failed_allocation_rate());
  add_rate(out, "rematch_rate", tally.rematch_rate());
}

void add_fields(record_writer& out, const quality_report& report) {
  out.add("recent_span", report.recent_span);
  add_queues(out, report, true);
}

void add_totals(record_writer& out, const quality_report& report) {
  add_queues(out, report, false);
}

}  // namespace greenroom
