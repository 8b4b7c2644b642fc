// No two tickets have a value of some attributes in common. A party lists one for each player.

#include "core/matching/rules/rule.hpp"

namespace greenroom {
namespace {

std::optional<validation_error> validate_distinct(const mode_rules& mode,
                                                  const ticket_request& request) {
  for (const std::string& name : mode.distinct) {
    const value_list values{find_attribute(request, name)};
    for (const scalar& value : values) {
      if (std::ranges::count(values, value) > 1) {
        return bad_attribute(name, "repeats a value, and no two players may share one");
      }
    }
  }
  return std::nullopt;
}

cluster_time distinct_allows_from(const mode_rules& mode, candidate a, candidate b) {
  const auto clashes = [&](const std::string& name) {
    return value_list{a.ticket->find(name)}.shares_with(value_list{b.ticket->find(name)});
  };
  return std::ranges::any_of(mode.distinct, clashes) ? never : always;
}

}  // namespace

extern const hard_rule distinct_rule{
    .name = "distinct",
    .phrase = "the attributes that must differ",
    .applies = [](const mode_rules& mode) { return !mode.distinct.empty(); },
    .validate = validate_distinct,
    .allows_from = distinct_allows_from,
    .reads_only_extras = true,
};

}  // namespace greenroom
