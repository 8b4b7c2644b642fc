#include "node/codec/encoding.hpp"
#include "node/codec/writer.hpp"
#include "node/views/quality_writer.hpp"
#include "tools/simulate/study.hpp"

namespace greenroom {
namespace {

void add_sample(record_writer& out, std::string_view name,
                const std::optional<sample_figures>& figures) {
  if (!figures) return out.add(name, nullptr);
  record_writer fields{out.key(name)};
  fields.add("mean", figures->mean);
  fields.add("p50", figures->p50);
  fields.add("p90", figures->p90);
  fields.add("p99", figures->p99);
  fields.add("max", figures->max);
}

void add_share(record_writer& out, std::string_view name, std::optional<double> share) {
  share ? out.add(name, *share) : out.add(name, nullptr);
}

void add_fates(record_writer& out, const fate_figures& fates) {
  out.add("matched", fates.matched);
  out.add("cancelled", fates.gave_up + fates.declined);
  out.add("gave_up", fates.gave_up);
  out.add("declined", fates.declined);
  out.add("expired", fates.expired);
  out.add("no_answer", fates.no_answer);
  out.add("still_waiting", fates.still_waiting);
  out.add("gave_up_share", fates.share(fates.gave_up).value_or(0));
  out.add("expired_share", fates.share(fates.expired).value_or(0));
  add_sample(out, "wait", fates.wait);
}

void add_headline(record_writer& out, const mode_headline& mode) {
  out.add("tickets", mode.tickets());
  add_fates(out, mode.all);
  out.add("refused", mode.refused);
  out.add("matches", mode.matches);
  add_sample(out, "rating_gap", mode.rating_gap);
  add_sample(out, "team_gap", mode.team_gap);
  add_sample(out, "party_gap", mode.party_gap);
  add_share(out, "uneven_party_share", mode.uneven_party_share);
  add_share(out, "first_role_share", mode.first_role_share);
  add_share(out, "first_idol_share", mode.first_idol_share);
  add_share(out, "bot_share", mode.bot_share);
  out.add_records("by_role", mode.by_role, [](record_writer& each, const auto& entry) {
    const auto& [name, role] = entry;
    name.empty() ? each.add("role", nullptr) : each.add("role", name);
    each.add("players", role.asked.count());
    add_fates(each, role.asked);
    add_share(each, "first_role_share", role.first_choice_share);
    each.add("played", role.played);
    add_sample(each, "played_wait", role.played_wait);
  });
  out.add_records("by_party_size", mode.by_party_size, [](record_writer& each, const auto& entry) {
    each.add("size", entry.first);
    each.add("tickets", entry.second.count());
    add_fates(each, entry.second);
  });
}

/// With `summary`, each mode has its refusals too.
void add_modes(record_writer& whole, const headlines& modes, const simulation_summary* summary) {
  writer& out = whole.key("modes");
  out.map_of(modes.size());
  for (const auto& [name, mode] : modes) {
    out.value(name);
    record_writer fields{out};
    add_headline(fields, mode);
    if (summary == nullptr) continue;
    fields.add_records("refusals", summary->at(name).refused,
                       [](record_writer& each, const auto& entry) {
                         each.add("error", entry.first);
                         each.add("tickets", entry.second.count);
                         each.add("first_line", entry.second.first_line);
                         each.add("message", entry.second.first_message);
                       });
  }
}

void add_run(record_writer& whole, const headlines& modes, const simulation_result& result) {
  add_modes(whole, modes, &result.modes);
  record_writer quality{whole.key("quality")};
  add_totals(quality, *result.quality);
}

}  // namespace

std::string summary_as_json(const simulation_result& result) {
  std::string packed;
  writer out{packed};
  record_writer whole{out};
  add_run(whole, headlines_of(result.modes), result);
  return to_json(packed) + '\n';
}

std::string study_as_json(const study& done) {
  std::string packed;
  writer out{packed};
  record_writer whole{out};
  add_run(whole, done.runs.front().modes, done.runs.front().result);
  if (done.runs.size() > 1) {
    record_writer compared{whole.key("compared")};
    add_run(compared, done.runs.back().modes, done.runs.back().result);
  }
  if (!done.sweep.empty()) {
    record_writer sweep{whole.key("sweep")};
    sweep.add("key", done.sweep_key);
    sweep.add_records("points", done.sweep,
                      [](record_writer& each, const study::sweep_point& point) {
                        each.add("value", point.value);
                        add_modes(each, point.modes, nullptr);
                      });
  }
  whole.add("warnings", done.warnings);
  return to_json(packed) + '\n';
}

}  // namespace greenroom
