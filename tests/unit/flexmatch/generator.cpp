#include "generator.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <utility>

#include <fmt/format.h>

namespace greenroom::flexmatch_test {
namespace {

using nlohmann::json;

class dice {
public:
  explicit dice(int seed) : random_{static_cast<std::uint64_t>(seed)} {}

  int from(int lowest, int highest) {
    return std::uniform_int_distribution{lowest, highest}(random_);
  }
  bool one_in(int odds) { return from(1, odds) == 1; }
  template <class Choice = std::string>
  Choice any_of(const std::vector<Choice>& choices) {
    return choices.at(from(0, static_cast<int>(choices.size()) - 1));
  }

private:
  std::mt19937_64 random_;
};

class rule_set_writer {
public:
  explicit rule_set_writer(int seed) : roll_{seed} {}

  json write() {
    add_teams();
    const int wanted = roll_.from(1, 3);
    while (std::ssize(set_["rules"]) < wanted) add_any_rule();
    if (members_.size() > 1 && roll_.one_in(4)) {
      std::string statement = members_.front();
      for (std::size_t i = 1; i < members_.size(); ++i) {
        statement = fmt::format("and({}, {})", members_[i], statement);
      }
      set_["rules"].push_back({{"name", "all"}, {"type", "compound"}, {"statement", statement}});
    }
    if (roll_.one_in(8)) declare("unused", "number", 4);
    if (!roll_.one_in(4))
      set_["algorithm"]["expansionAgeSelection"] = roll_.any_of({"oldest", "newest"});
    return set_;
  }

private:
  struct team {
    std::string name;
    std::string declared;
    int fewest = 0;
    int most = 0;
  };

  void add_teams() {
    const int count = roll_.any_of<int>({1, 2, 2, 2, 3});
    const bool are_alike = roll_.one_in(2);
    int most = 0;
    int fewest = 0;
    for (const std::string name : {"red", "blue", "green"}) {
      const int left = count - static_cast<int>(teams_.size());
      if (left == 0) break;
      if (teams_.empty() || !are_alike) {
        most = count == 1 ? roll_.from(2, 4) : roll_.from(1, 5 - count + roll_.one_in(8));
        fewest = roll_.one_in(10) ? 0 : roll_.one_in(3) ? most : roll_.from(1, most);
      }
      const int copies = roll_.one_in(3) ? left : 1;
      set_["teams"].push_back({{"name", name}, {"minPlayers", fewest}, {"maxPlayers", most}});
      if (copies > 1) set_["teams"].back()["quantity"] = copies;
      for (int copy = 1; copy <= copies; ++copy) {
        teams_.push_back(
            {copies > 1 ? fmt::format("{}_{}", name, copy) : name, name, fewest, most});
      }
    }
    const team& shrinking = teams_.at(roll_.from(0, count - 1));
    std::set<std::string> names{shrinking.declared};
    for (const team& other : teams_) {
      if (are_alike) names.insert(other.declared);
    }
    const std::string target = fmt::format("teams[{}].minPlayers", fmt::join(names, ", "));
    loosen(target, shrinking.fewest, -1, roll_.one_in(4) ? 0 : 1);
  }

  /// Half the time, moves the value by one or two strides at each of a few uneven steps.
  void loosen(const std::string& target, double value, double stride, double lowest = 0) {
    if (roll_.one_in(2)) return;
    json steps;
    for (int left = roll_.from(1, 3), time = 0; left > 0 && value + stride >= lowest; --left) {
      time += roll_.from(1, 19);
      value = std::max(lowest, value + stride * roll_.any_of<int>({1, 1, 2}));
      const json written = json::parse(fmt::format("{:g}", value));  // 3, not 3.0.
      steps.push_back({{"waitTimeSeconds", time}, {"value", written}});
    }
    if (!steps.empty()) set_["expansions"].push_back({{"target", target}, {"steps", steps}});
  }

  std::string declare(const std::string& name, const char* type, const json& fallback) {
    if (declared_.insert(name).second) {
      set_["playerAttributes"].push_back({{"name", name}, {"type", type}});
      if (roll_.one_in(2)) set_["playerAttributes"].back()["default"] = fallback;
    }
    return name;
  }
  std::string a_number() {
    const std::string name = roll_.any_of({"skill", "skill", "level"});
    return declare(name, "number", roll_.from(3, 5));
  }
  std::string a_string(const char* name) {
    return declare(name, "string", roll_.any_of({"a", "b"}));
  }
  std::string a_list(const char* name) {
    return declare(name, "string_list",
                   json::parse(roll_.any_of({"[]", R"(["a"])", R"(["a", "b"])"})));
  }

  static std::string values(const std::string& teams, const std::string& name) {
    return fmt::format("teams[{}].players.attributes[{}]", teams, name);
  }
  static std::string of(const std::string& function, const std::string& argument) {
    return fmt::format("{}({})", function, argument);
  }
  static std::string everyones(const std::string& name) { return of("flatten", values("*", name)); }

  void add(const std::string& type, json rule) {
    const std::string name = fmt::format("{}-{}", type, set_["rules"].size() + 1);
    rule.update({{"name", name}, {"type", type}});
    set_["rules"].push_back(rule);
    if (type != "batchDistance" && !type.ends_with("Sort")) members_.push_back(name);

    const auto expand = [&](const char* property, double stride) {
      if (!rule.contains(property) || !rule[property].is_number()) return;
      loosen(fmt::format("rules[{}].{}", name, property), rule[property], stride);
    };
    const bool counts = rule.dump().find("count(") != std::string::npos;
    expand("maxDistance", counts || !roll_.one_in(4) ? 1 : 0.5);
    expand("maxLatency", 10);
    expand("minCount", -1);
    const std::string operation = rule.value("operation", "");
    if (operation == "contains") expand("maxCount", 1);
    if (operation.starts_with('<')) expand("referenceValue", 1);
    if (operation.starts_with('>')) expand("referenceValue", -1);
  }
  void add_measuring(const char* type, const std::string& measured, const json& reference,
                     json rule) {
    rule["measurements"] = roll_.one_in(5) ? json(measured) : json::array({measured});
    if (!reference.is_null()) rule["referenceValue"] = reference;
    add(type, std::move(rule));
  }
  void add_distance(const std::string& measured, const json& reference, int limit) {
    add_measuring("distance", measured, reference, {{"maxDistance", limit}});
  }
  void add_comparison(const std::string& measured, const std::string& operation,
                      const json& reference = {}) {
    add_measuring("comparison", measured, reference, {{"operation", operation}});
  }

  /// Adds none if the lot falls on a rule that the teams do not suit.
  void add_any_rule() {
    std::rotate(teams_.begin(), teams_.begin() + roll_.from(0, static_cast<int>(teams_.size()) - 1),
                teams_.end());
    const int kind = roll_.from(0, 24);
    if (kind < 10) return add_number_rule(kind < 5);
    if (kind < 13) return add_size_rule();
    if (kind < 17) return add_string_rule(kind - 13);
    if (kind < 21) return add_collection(kind - 17);
    add_other_rule(kind - 21);
  }

  void add_number_rule(bool is_distance) {
    const std::string name = a_number();
    const std::string all = everyones(name);
    const std::string figure = roll_.any_of({"avg", "min", "max", "sum"});
    const std::string copies = values(roll_.one_in(2) ? teams_[0].name : teams_[0].declared, name);
    const std::string first = values(teams_[0].name, name);
    const int constant = roll_.from(3, 6);
    using sides = std::pair<std::string, json>;
    std::vector<sides> forms{
        {of(figure, copies), constant * (figure == "sum" ? teams_[0].most : 1)}};
    if (is_distance) {
      forms.emplace_back(of("avg", values("*", name)), of("avg", all));
      forms.emplace_back(all, of("avg", all));
      forms.emplace_back(of("max", all), of("min", all));
    } else {
      forms.emplace_back(copies, constant);
      forms.emplace_back(all, constant);
    }
    if (teams_.size() > 1) {
      const std::string second = values(teams_[1].name, is_distance ? name : a_number());
      const std::string other = of(roll_.any_of({"avg", "min", "max"}), second);
      forms.emplace_back(of(figure, first),
                         is_distance || figure == "sum" ? of(figure, second) : other);
      if (!is_distance) forms.emplace_back(first, other);
    }
    const auto [measured, reference] = roll_.any_of(forms);
    if (is_distance)
      return add_distance(measured, reference, roll_.any_of<int>({0, 1, 1, 1, 2, 3}));
    const std::string operation = roll_.any_of({"<", "<=", "<=", "=", "!=", ">", ">=", ">="});
    // No key keeps each player apart from a team's figure.
    const bool cannot_be_said = operation == "!=" && measured == first && reference.is_string();
    add_comparison(measured, cannot_be_said ? "=" : operation, reference);
  }

  /// Only such as the ranges of the first two teams can meet.
  void add_size_rule() {
    if (teams_.size() == 1) return;
    const team& left = teams_[0];
    const team& right = teams_[1];
    const int gap = std::max({0, left.fewest - right.most, right.fewest - left.most});
    if (roll_.one_in(3)) {
      const std::string sizes = "count(teams[*].players)";
      return add_distance(of("max", sizes), of("min", sizes), gap + roll_.from(0, 1));
    }
    std::vector<std::string> operations{left.most >= right.fewest ? ">=" : "<="};
    if (gap == 0) operations.insert(operations.end(), {"=", "=", "=", "<="});
    if (left.most > right.fewest) operations.insert(operations.end(), {">", "!="});
    if (left.fewest < right.most) operations.emplace_back("<");
    add_comparison(fmt::format("count(teams[{}].players)", left.name), roll_.any_of(operations),
                   fmt::format("count(teams[{}].players)", right.name));
  }

  void add_string_rule(int kind) {
    if (kind == 0) {
      const std::string name = a_string("side");
      const std::string measured =
          roll_.one_in(2) ? everyones(name) : values(teams_[0].declared, name);
      const std::string operation = roll_.any_of({"=", "!="});
      add_comparison(measured, operation, roll_.any_of({"a", "b"}));
    } else if (kind == 1) {
      add_comparison(everyones(roll_.one_in(4) ? declare("tier", "number", 4) : a_string("build")),
                     "=");
    } else if (kind == 2) {
      add_comparison(everyones(roll_.one_in(4) ? declare("slot", "number", 4) : a_string("hero")),
                     "!=");
    } else if (teams_.size() == 2 && !declared_.contains("clan")) {
      add_comparison(values("*", a_string("clan")), "=");
      add_comparison(values(teams_[0].name, "clan"), "!=", values(teams_[1].name, "clan"));
    }
  }

  void add_collection(int kind) {
    json rule{{"operation", kind == 0 ? "intersection" : "reference_intersection_count"}};
    const std::string name = a_list(std::array{"maps", "classes", "picks", "avoids"}.at(kind));
    std::string measured = everyones(name);
    json reference;
    if (kind == 1) {
      rule["operation"] = "contains";
      reference = roll_.any_of({"a", "b"});
      if (roll_.one_in(2)) measured = values(roll_.any_of({"*", teams_[0].declared}), name);
      const int limits = roll_.from(0, 2);
      const int fewest = limits == 0 ? 0 : roll_.from(1, measured == everyones(name) ? 2 : 1);
      if (limits != 0) rule["minCount"] = fewest;
      if (limits != 1) rule["maxCount"] = fewest + roll_.from(0, 1);
    } else if (kind == 3) {
      reference = "flatten(teams[*].players[playerId])";
      rule["maxCount"] = 0;
    } else {
      if (kind == 2) reference = of("set_intersection", everyones(a_list("accepts")));
      rule["minCount"] = roll_.one_in(3) ? 2 : 1;
    }
    add_measuring("collection", measured, reference, rule);
  }

  void add_other_rule(int kind) {
    if (kind == 0 && roll_.one_in(3)) {
      add("batchDistance", {{"batchAttribute", a_string("build")}});
    } else if (kind == 0) {
      json rule{{"batchAttribute", a_number()}, {"maxDistance", roll_.from(1, 3)}};
      if (roll_.one_in(2)) rule["partyAggregation"] = roll_.any_of({"avg", "min", "max"});
      // Only the rating can have one value for a party here, and the players' own in another rule.
      if (rule.value("partyAggregation", "") == "min" || std::exchange(has_batch_, true)) {
        rule["batchAttribute"] =
            declare(fmt::format("league{}", set_["rules"].size()), "number", 4);
      }
      add("batchDistance", rule);
    } else if (kind == 1) {
      const std::string type = roll_.any_of({"absoluteSort", "distanceSort"});
      add(type, {{"sortAttribute", a_number()},
                 {"sortDirection", roll_.any_of({"ascending", "descending"})}});
    } else if (!std::exchange(limits_latency_, true)) {
      add("latency", {{"maxLatency", 10 * roll_.from(4, 8)}});
    }
  }

  dice roll_;
  bool has_batch_ = false;
  json set_{{"ruleLanguageVersion", "1.0"}, {"rules", json::array()}};
  std::vector<team> teams_;
  std::set<std::string> declared_;
  std::vector<std::string> members_;  ///< The rules that a compound may name.
  bool limits_latency_ = false;
};

/// Draws values of one attribute, on both sides of the limits that the rules set for it.
class attribute_source {
public:
  attribute_source(const json& declared, const json& rule_set, int seats)
      : name_{declared.at("name").get<std::string>()},
        type_{declared.at("type").get<std::string>()},
        has_default_{declared.contains("default")} {
    int variety = 3;
    for (const json& rule : rule_set.value("rules", json::array())) {
      const std::string text = rule.dump();
      if (text.find("attributes[" + name_ + "]") == std::string::npos &&
          rule.value("batchAttribute", "") != name_)
        continue;
      const json reference = rule.value("referenceValue", json{});
      if (reference.is_number() && text.find("sum(") == std::string::npos)
        numbers_.push_back(reference);
      if (reference.is_string() && reference.dump().find("teams[") == std::string::npos)
        add_word(reference);
      if (reference.is_null() && rule.value("operation", "") == "!=") variety = seats + 1;
      stride_ = std::max(stride_, rule.value("maxDistance", 0.0));
      names_players_ |= text.find("[playerId]") != std::string::npos;
    }
    for (const json& fallback : declared.value("default", json{})) {
      if (fallback.is_string()) add_word(fallback);
      if (fallback.is_number()) middle_ = fallback;
    }
    for (char letter = 'a'; std::ssize(words_) < variety && letter <= 'z'; ++letter)
      add_word({letter});
  }

  void give(player_request& player, int number, dice& roll) const {
    if (roll.one_in(has_default_ ? 4 : 16)) return;
    attribute& given = player.attributes[name_];
    if (type_ == "number") {
      given = !numbers_.empty() && roll.one_in(2) ? roll.any_of(numbers_)
                                                  : middle_ + stride_ * roll.from(-2, 3);
      if (roll.one_in(5)) std::get<double>(given) += roll.any_of<double>({-1, 0.5, 1});
    } else if (type_ == "string") {
      given = roll.one_in(4) ? words_.front() : roll.any_of(words_);
    } else if (type_ == "string_number_map") {
      given = number_map{{{roll.any_of(words_), roll.from(1, 100)}, {"z", roll.from(1, 100)}}};
    } else {
      std::vector<scalar> list;
      // This may be a party mate, or the player themselves.
      if (names_players_ && roll.one_in(2))
        list.emplace_back(fmt::format("p{}", number + roll.from(-4, 4)));
      for (const std::string& word : words_) {
        if (!names_players_ && !roll.one_in(3)) list.emplace_back(word);
      }
      given = std::move(list);
    }
  }

private:
  void add_word(const std::string& word) {
    if (std::ranges::count(words_, word) == 0) words_.push_back(word);
  }

  std::string name_;
  std::string type_;
  bool has_default_;
  bool names_players_ = false;
  double middle_ = 4;
  double stride_ = 1;
  std::vector<double> numbers_;
  std::vector<std::string> words_;
};

}  // namespace

json random_rule_set(int seed) {
  return rule_set_writer{seed}.write();
}

trace random_arrivals(const json& rule_set, int seed) {
  dice roll{~seed};  // Not the draws that made the rule set.
  int seats = 0;
  for (const json& team : rule_set.at("teams"))
    seats += team.value("maxPlayers", 0) * team.value("quantity", 1);
  std::vector<attribute_source> sources;
  for (const json& declared : rule_set.value("playerAttributes", json::array()))
    sources.emplace_back(declared, rule_set, seats);

  trace arrivals{.name = "arrivals"};
  std::chrono::seconds time{};
  int players = 0;
  for (int left = 8 + 3 * seats; left > 0; --left) {
    if (roll.one_in(2 + seats))
      time += std::chrono::seconds{roll.from(120, 330)};
    else if (roll.one_in(2 + seats / 10))
      time += std::chrono::seconds{roll.from(1, 20)};
    const std::size_t line = arrivals.rows.size() + 1;
    ticket_request request{.id = fmt::format("t{}", line)};
    for (int size = roll.one_in(5) ? 2 : 1; size > 0; --size) {
      player_request player{.id = fmt::format("p{}", ++players)};
      for (const attribute_source& source : sources) source.give(player, players, roll);
      // Or else few parties would meet the rules among themselves.
      if (!request.players.empty() && roll.one_in(3))
        player.attributes = request.players.front().attributes;
      for (const char* region : {"eu", "us"}) {
        if (!roll.one_in(12))
          player.latency[region] = roll.one_in(12) ? 250 : 10 * roll.from(2, 10);
      }
      if (roll.one_in(20)) player.latency.clear();
      request.players.push_back(std::move(player));
    }
    arrivals.rows.push_back({.time = time, .line = line, .request = std::move(request)});
  }
  return arrivals;
}

}  // namespace greenroom::flexmatch_test
