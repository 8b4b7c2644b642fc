#include "node/config/printed_keys.hpp"

#include <absl/strings/str_join.h>

namespace greenroom {
namespace {

/// A table on one line, of which some keys are left out.
struct inline_table : printed_keys {
  void add_text(const std::string& key, std::string text) { push_back({key, std::move(text)}); }

  void add_whose_wait(wait_of by, wait_of usual) {
    if (by != usual) add("by", by == wait_of::oldest ? "oldest" : "newest");
  }

  void add_lapse(const std::optional<lapse>& lapses) {
    if (!lapses) return;
    add("lapses_after", lapses->after);
    add_whose_wait(lapses->by, wait_of::newest);
  }

  /// `text_of` gives each step's value as it is written.
  void add_steps(const widening& bound, auto text_of) {
    inline_table steps;
    for (const auto& [after, value] : bound.steps)
      steps.add_text(toml_value::of(after), text_of(value));
    if (!steps.empty()) add_text("steps", steps.text());
    add_whose_wait(bound.by, wait_of::usual);
  }

  [[nodiscard]] std::string text() const {
    const auto join = [](std::string* out, const printed_key& one) {
      out->append(one.key).append(" = ").append(one.value);
    };
    return "{ " + absl::StrJoin(*this, ", ", join) + " }";
  }
};

template <class Enum>
std::string word_for(Enum value, const std::vector<std::string>& words) {
  return words.at(static_cast<std::size_t>(value));
}

std::string least_size_text(const team_rules& team) {
  if (!team.empty_seats) return toml_value::of(team.min);
  const auto size_with = [&](double empty) { return toml_value::of(team.max - empty); };
  inline_table out;
  out.add_text("start", size_with(team.empty_seats->start));
  out.add_steps(*team.empty_seats, size_with);
  return out.text();
}

}  // namespace

std::string toml_value::of(const widening& bound) {
  if (bound.is_fixed()) return of(bound.start);
  inline_table out;
  out.add("start", bound.start);
  if (bound.steps.empty() ||
      !widening{bound.start, bound.step, bound.every, bound.max}.is_fixed()) {
    out.add("step", bound.step);
    out.add("every", bound.every);
    out.add("max", bound.max);
  }
  out.add_steps(bound, [](double value) { return value == lifted ? of(false) : of(value); });
  return out.text();
}

std::string toml_value::of(const declared_attribute& declared) {
  inline_table out;
  if (!declared.fallback) out.add("type", word_for(declared.type, attribute_types()));
  out.add("default", declared.fallback);
  if (declared.party != party_value::own)
    out.add("party", word_for(declared.party, party_values()));
  return out.text();
}

std::string toml_value::of(const value_filter& filter) {
  if (filter == value_filter{.only = filter.only}) return of(filter.only);
  inline_table out;
  out.add("only", filter.only);
  out.add("except", filter.except);
  out.add("any_of", filter.any_of);
  out.add("min", filter.min);
  out.add("max", filter.max);
  out.add("above", filter.above);
  out.add("below", filter.below);
  return out.text();
}

std::string toml_value::of(const named_rule& rule) {
  return of(shared_values_rule{rule.attribute, rule.lapses});
}

std::string toml_value::of(const shared_values_rule& rule) {
  if (rule.shortened()) return of(rule.attribute);
  inline_table out;
  out.add("attribute", rule.attribute);
  if (rule.min != 1) out.add("min", rule.min);
  out.add("includes", rule.includes);
  out.add_lapse(rule.lapses);
  return out.text();
}

std::string toml_value::of(const band_rule& rule) {
  if (!rule.lapses) return of(rule.cuts);
  inline_table out;
  out.add("from", rule.cuts);
  out.add_lapse(rule.lapses);
  return out.text();
}

std::string toml_value::of(const crossplay_rule& rule) {
  inline_table out;
  out.add("platform", rule.platform);
  out.add("allow", rule.allow);
  out.add_lapse(rule.lapses);
  return out.text();
}

std::string toml_value::of(const count_rule& rule) {
  inline_table out;
  out.add("attribute", rule.attribute);
  out.add("value", rule.value);
  if (rule.min > 0) out.add("min", rule.min);
  if (rule.min == 0 || rule.max < max_match_players) out.add("max", rule.max);
  rule.team.empty() ? out.add("per", rule.per_team ? "team" : "match") : out.add("team", rule.team);
  out.add_lapse(rule.lapses);
  return out.text();
}

std::string toml_value::of(const team_figure& figure) {
  if (figure.kind == figure_kind::constant) return of(figure.constant);
  inline_table out;
  out.add("team", figure.team);
  out.add(word_for(figure.kind, figure_kinds()),
          figure.kind == figure_kind::count ? "players" : figure.attribute);
  return out.text();
}

std::string toml_value::of(const comparison_rule& rule) {
  inline_table out;
  out.add("left", rule.left);
  rule.within ? out.add("within", rule.within) : out.add("is", word_for(rule.is, relations()));
  out.add("right", rule.right);
  out.add_lapse(rule.lapses);
  return out.text();
}

std::string toml_value::of(const team_rules& team) {
  return of(team, 1);
}

std::string toml_value::of(const team_rules& team, int count) {
  inline_table out;
  out.add("name", team.name);
  if (count > 1) out.add("count", count);
  out.add_text("size", size_of(team));
  out.add("roles", team.roles);
  out.add("allow", team.allow);
  return out.text();
}

std::string toml_value::size_of(const team_rules& team) {
  if (team.min == team.max && team.after == 0ms && team.multiple_of == 1 && !team.empty_seats) {
    return of(team.max);
  }
  inline_table out;
  out.add_text("min", least_size_text(team));
  out.add("max", team.max);
  if (team.multiple_of != 1) out.add("multiple_of", team.multiple_of);
  out.add("after", team.after);
  return out.text();
}

}  // namespace greenroom
