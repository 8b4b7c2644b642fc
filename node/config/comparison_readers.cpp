// The key `compare`.

#include <tuple>

#include <fmt/format.h>

#include "node/config/value_readers.hpp"

namespace greenroom {
namespace {

team_figure read_figure(const setting& value, const mode_rules& mode) {
  if (!value.is_table()) return {.constant = value.number(-largest_bound, largest_bound)};
  team_figure figure;
  if (const setting* team = value.find("team")) figure.team = read_team_name(*team, mode).name;
  int kinds = 0;
  for (std::size_t kind = 1; kind < toml_value::figure_kinds().size(); ++kind) {
    const setting* given = value.find(toml_value::figure_kinds()[kind]);
    if (given == nullptr) continue;
    ++kinds;
    figure.kind = static_cast<figure_kind>(kind);
    if (figure.kind == figure_kind::count) {
      std::ignore = given->one_of({"players"});
    } else {
      require_number_type(*given, figure.attribute = given->name(), mode);
    }
  }
  value.reject_unknown_keys();
  if (kinds != 1) value.reject("needs one of mean, min, max, sum and count");
  return figure;
}

comparison_rule read_comparison(const setting& entry, const mode_rules& mode) {
  comparison_rule rule{.left = read_figure(entry.require("left"), mode),
                       .right = read_figure(entry.require("right"), mode)};
  const setting* is = entry.find("is");
  const setting* within = entry.find("within");
  if (within == nullptr) rule.lapses = read_lapse(entry);
  entry.reject_unknown_keys();
  if ((is == nullptr) == (within == nullptr)) entry.reject("needs one of is and within");
  if (rule.left.kind == figure_kind::constant && rule.right.kind == figure_kind::constant) {
    entry.reject("compares two numbers, and no team");
  }
  if (is != nullptr) rule.is = static_cast<relation>(is->one_of(toml_value::relations()));
  if (within != nullptr) rule.within = read_bound(*within);
  return rule;
}

}  // namespace

void read_comparisons(const setting& list, mode_rules& mode) {
  if (list.list().size() > most_comparisons) {
    list.reject(fmt::format("a mode has at most {} comparisons", most_comparisons));
  }
  for (const setting& entry : list.list()) mode.compare.push_back(read_comparison(entry, mode));
}

}  // namespace greenroom
