#pragma once

#include <algorithm>
#include <cstdlib>
#include <random>

#include <fmt/format.h>

#include "messages/ticket.hpp"

namespace greenroom {

/// GREENROOM_PROPERTY_RUNS asks for more.
inline int property_runs() {
  const char* asked = std::getenv("GREENROOM_PROPERTY_RUNS");
  return asked == nullptr ? 150 : std::stoi(asked);
}

class dice {
public:
  explicit dice(int seed) : random_{static_cast<std::uint64_t>(seed)} {}

  int from(int lowest, int highest) {
    return std::uniform_int_distribution{lowest, highest}(random_);
  }
  bool one_in(int odds) { return from(1, odds) == 1; }
  std::string any_of(const std::vector<std::string>& choices) {
    return choices.at(static_cast<std::size_t>(from(0, static_cast<int>(choices.size()) - 1)));
  }
  std::vector<std::string> some_of(std::vector<std::string> choices) {
    std::ranges::shuffle(choices, random_);
    choices.resize(static_cast<std::size_t>(from(1, static_cast<int>(choices.size()))));
    return choices;
  }

private:
  std::mt19937_64 random_;
};

/// Whose wait counts, to end a bound's or a lapse's table with.
inline std::string random_clock(dice& roll) {
  return roll.any_of({" }", ", by = 'oldest' }", ", by = 'newest' }"});
}

/// One key that gives way in steps, lapses, or compares teams. The first two teams are "1" and "2".
inline std::string random_stepped_key(dice& roll) {
  const std::string by = random_clock(roll);
  const std::string lapse = ", lapses_after = '7s'" + by;
  const std::string level = "{ start = 1, steps = { '3s' = 2, '11s' = 4 }" + by;
  return roll.any_of({
      "window = { start = 40, steps = { '4s' = 90, '13s' = false }" + by,
      "max_latency = { start = 40, steps = { '4s' = 60, '9s' = 100 }" + by,
      "max_team_gap = { start = 5, steps = { '4s' = 20, '9s' = 60 }" + by,
      "max_party_gap = { start = 0, steps = { '4s' = 1, '9s' = false }" + by,
      "max_size_gap = { start = 0, steps = { '12s' = 1 }" + by,
      "same = [{ attribute = 'platform'" + lapse + "]",
      "overlap = [{ attribute = 'maps', min = 2" + lapse + "]",
      "overlap = [{ attribute = 'maps', includes = 'home'" + lapse + "]",
      "distinct = [{ attribute = 'class'" + lapse + "]",
      "bands.level = { from = [4]" + lapse,
      "crossplay = { allow = 'crossplay'" + lapse,
      "counts = [{ attribute = 'class', value = 'medic', min = 1, max = 1" + lapse + "]",
      "counts = [{ attribute = 'class', value = 'medic', team = '1', min = 1 }, { attribute = "
      "'class', value = 'scout', team = '2', max = 1" +
          lapse + "]",
      "distance.level = " + level,
      "team_distance.level = { start = 0, steps = { '3s' = 0.5, '11s' = 1 }" + by,
      "player_distance.level = " + level,
      "player_distance.rating = { start = 30, steps = { '6s' = 60 }" + by,
      "team_same = ['platform']",
      "team_same = ['platform']\nteam_distinct = [{ attribute = 'platform'" + lapse + "]",
      "team_same = [{ attribute = 'class'" + lapse + "]",
      "compare = [{ left = { team = '1', min = 'level' }, is = '>', right = { team = '2', mean = "
      "'level' }" +
          lapse + "]",
      "compare = [{ left = { team = '1', sum = 'level' }, right = { max = 'level' }, within = " +
          level + " }]",
      "compare = [{ left = { team = '1', count = 'players' }, is = '!=', right = { team = '2', "
      "count = 'players' }" +
          lapse + "]",
      "allow = { level = { min = 2 }, build = ['1.0'] }",
  });
}

/// Teams of up to six players in all, and some of those keys.
inline std::string random_stepped_rules(dice& roll) {
  const std::string by = random_clock(roll);
  std::string keys = roll.any_of({
      "",
      "team_size = 2",
      "teams = 3\nteam_size = { min = 1, max = 2, after = '2s' }",
      "team_size = { min = 1, max = 3, after = '0s' }",
      "team_size = { max = 3, min = { start = 3, steps = { '5s' = 2, '10s' = 1 }" + by + " }",
      "teams = [{ size = 2 }, { size = { min = 0, max = 2, after = '6s' } }]",
      "teams = [{ size = 1, allow.class = 'medic' }, { size = {min = 2, max = 3, after = '4s'} }]",
      "teams = [{ size = 1, allow.level.above = 5 }, { size = 2, allow.level.max = 5 }]",
  });
  keys +=
      "\nattributes = { level = 5, home = ['ice'] }" + roll.any_of({"", "\nrating_from = 'level'"});
  for (int wanted = roll.from(1, 3); wanted > 0; --wanted) {
    const std::string key = "\n" + random_stepped_key(roll);
    if (keys.find(key.substr(0, key.find_first_of(" ."))) == std::string::npos) keys += key;
  }
  return keys;
}

inline std::string random_rules(dice& roll) {
  std::string keys = "timeout = '60s'\nregions = ['eu', 'us']\n";
  if (roll.one_in(3)) {
    return keys + random_stepped_rules(roll) + roll.any_of({"", "", "\nbots = { after = '12s' }"});
  }
  keys += roll.any_of({
      "",
      "team_size = 3",
      "teams = 5",
      "teams = 4\nteam_size = 2",
      "team_size = 7",
      "roles = { tank = 1, damage = 2, healer = 1 }",
      "teams = 3\nroles = { tank = 1, healer = 1 }",
      "team_size = { min = 1, max = 4, after = '5s' }",
      "team_size = { min = 2, max = 3, after = '9s' }\nroles = { tank = 1, damage = 2 }",
      "teams = 1\nteam_size = { min = 2, max = 6, multiple_of = 2, after = '7s' }",
      "teams = [{name = 'boss', roles = {tank = 1}}, {size = {min = 2, max = 3}, count = 2}]",
  });
  for (const char* key : {
           "strategy = 'oldest_first'",
           "window_rule = 'either'",
           "party_rating = 'max'",
           "premade_bonus = 12.5",
           "party = { max_size = 2, max_rating_spread = 150 }",
           "max_party_gap = 1",
           "max_size_gap = 1",
           "max_team_gap = { start = 10, step = 15, every = '4s', max = 70 }",
           "max_latency = { start = 50, step = 25, every = '6s', max = 100 }",
           "same = ['build']",
           "overlap = ['maps']",
           "distinct = ['hero']",
           "bands = { level = [4] }",
           "distance = { level = { start = 3, step = 2, every = '5s', max = 7 } }",
           "crossplay = true",
       }) {
    if (roll.one_in(5)) keys += fmt::format("\n{}", key);
  }
  // Each of these has two forms.
  for (const std::vector<std::string>& forms : std::vector<std::vector<std::string>>{
           {"fill = 'required'", "fill = 'optional'"},
           {"bots = { after = '12s', min_humans = 2 }",
            "bots = { after = '12s', humans = 'together' }"},
           {"avoid_rematch = '30s'", "avoid_rematch = { for = '30s', lapses_after = '8s' }"},
       }) {
    if (roll.one_in(3)) keys += "\n" + roll.any_of(forms);
  }
  if (roll.one_in(3)) {
    keys += fmt::format("\ncounts = [{{ attribute = 'class', value = 'medic', {} }}]",
                        roll.any_of({"min = 1", "max = 1", "min = 1, max = 2, per = 'match'"}));
  }
  return keys + roll.any_of({"", "\nwindow = false", "\nwindow = { step = 40, every = '3s' }"});
}

inline player_request random_player(dice& roll, int number, const std::vector<std::string>& roles) {
  player_request player{.id = fmt::format("p{}", number), .rating = roll.from(1400, 1600)};
  if (!roles.empty() && !roll.one_in(4)) player.roles = roll.some_of(roles);
  if (!roles.empty() && roll.one_in(3)) {
    player.ratings["game:" + roll.any_of(roles)] = roll.from(1300, 1700);
  }
  if (roll.one_in(4))
    player.blocks = {fmt::format("p{}", roll.from(std::max(0, number - 8), number + 8))};
  player.latency = {{"eu", roll.from(10, 80)}, {"us", roll.from(30, 130)}};
  return player;
}

inline ticket_request random_ticket(dice& roll, const std::string& keys, int first_player) {
  std::vector<std::string> roles;
  for (const char* role : {"tank", "damage", "healer"}) {
    if (keys.find(role) != std::string::npos) roles.emplace_back(role);
  }
  ticket_request request{.fill = !roll.one_in(12)};
  for (int size = roll.one_in(3) ? roll.from(2, 3) : 1; size > 0; --size) {
    request.players.push_back(random_player(roll, first_player++, roles));
  }
  if (roll.one_in(6)) request.region = roll.any_of({"eu", "us"});

  const std::vector<std::string> maps = roll.some_of({"dust", "ice", "lava"});
  request.attributes = {{"build", roll.one_in(6) ? "0.9" : "1.0"},
                        {"maps", std::vector<scalar>{maps.begin(), maps.end()}},
                        {"hero", 1.0 * roll.from(1, 30)},
                        {"level", 1.0 * roll.from(1, 10)},
                        {"platform", roll.any_of({"pc", "xbox"})},
                        {"crossplay", !roll.one_in(4)},
                        {"class", roll.any_of({"medic", "scout", "scout"})}};
  if (roll.one_in(3)) request.attributes["class"] = std::vector<scalar>{"medic"};
  std::erase_if(request.attributes, [&](const auto&) { return roll.one_in(40); });
  for (player_request& player : request.players) {
    if (!roll.one_in(3)) continue;
    player.attributes = {{"maps", std::vector<scalar>{"ice", roll.any_of({"dust", "lava"})}},
                         {"home", roll.any_of({"dust", "ice"})},
                         {"hero", 1.0 * roll.from(1, 30)},
                         {"level", 1.0 * roll.from(1, 10)},
                         {"platform", roll.any_of({"pc", "xbox"})},
                         {"crossplay", roll.one_in(2)},
                         {"class", roll.any_of({"medic", "scout"})}};
    std::erase_if(player.attributes, [&](const auto&) { return roll.one_in(2); });
  }
  return request;
}

}  // namespace greenroom
