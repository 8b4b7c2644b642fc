#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "messages/rules.hpp"
#include "tools/flexmatch/import.hpp"
#include "tools/flexmatch/rule_set.hpp"

namespace greenroom::flexmatch {

/// Which way a number moves as it lets more through.
enum class loosens : std::uint8_t { upwards, downwards };

/// The lower of the two at every wait. Neither widens evenly.
[[nodiscard]] widening tighter_of(const widening& a, const widening& b);

/// A mode in the making, to which each rule of a set adds its keys.
struct translation {
  explicit translation(const rule_set& given);

  const rule_set& set;
  mode_rules mode;
  std::string part;  ///< What is being translated, as a difference names it.
  std::vector<difference> differences;
  std::vector<std::string> remarks;                         ///< On what changes no match.
  std::map<std::string, std::vector<std::string>> sources;  ///< The parts behind each key.

  // What takes several rules to settle. Each notes the part that asked for it.
  template <class Value>
  struct asked {
    Value value;
    std::string part;
  };
  struct batch_distance {
    std::string attribute;
    widening bound;
    party_value party = party_value::mean;
  };
  struct teams_apart {
    std::set<std::pair<std::size_t, std::size_t>> pairs;  ///< The lower first.
    bool needs_one_value = false;  ///< A team's figure was taken to stand for its players.
  };
  std::vector<asked<batch_distance>> batch_distances;
  std::vector<asked<widening>> size_gaps;  ///< Between all the teams.
  std::map<std::string, asked<std::set<std::size_t>>> teams_with_one_value;
  std::map<std::string, asked<teams_apart>> values_apart;
  std::set<std::size_t> never_empty;
  /// For each attribute that some rule measures: whether a party's mean would do for its players.
  std::map<std::string, bool> means_will_do;

  void differ(std::string why);
  /// Notes that the present part has added to that key.
  void wrote(const std::string& key);

  /// Steps that only loosen. One that tightens is a difference, and holds from the start.
  [[nodiscard]] stepped only_loosening(const stepped& given, loosens way,
                                       std::string_view property);
  [[nodiscard]] widening bound_from(const stepped& given, std::string_view property);

  /// A number that loosens is a rule for each of its values, which lapses when the next comes.
  struct stage {
    double value = 0;
    std::optional<lapse> lapses;
  };
  [[nodiscard]] std::vector<stage> stages_of(const stepped& given, loosens way,
                                             std::string_view property);

  [[nodiscard]] bool is_everyone(const term& measured) const {
    return measured.teams.size() == set.teams.size();
  }
  [[nodiscard]] attribute_type type_of(const term& measured) const;

  // Each adds to what the key has already.
  void bound(const std::string& key, std::map<std::string, widening>& bounds,
             const std::string& attribute, const widening& limit);
  void name(const std::string& key, std::vector<named_rule>& rules, const std::string& attribute);
  void compare(const comparison_rule& added);
  /// For each player whom `measured` takes in.
  void allow(const term& measured, const value_filter& filter);
};

/// For a rule of type `distance` or `comparison`.
void translate_measurement(translation& out, const rule& given, const term& measured);
void translate_collection(translation& out, const rule& given, const term& measured);
/// After all of the rules.
void settle_teams(translation& out);
void settle_rating(translation& out);

/// The configuration.
[[nodiscard]] std::string print_translation(const translation& out, const std::string& mode_name);

}  // namespace greenroom::flexmatch
