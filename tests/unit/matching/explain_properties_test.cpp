// Explanations of random tickets under random rules, held against the independent checker.

#include <regex>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "exhaustive_search.hpp"
#include "queue_fixture.hpp"
#include "random_play.hpp"

namespace greenroom {
namespace {

using ticket_map = std::map<ticket_serial, checked_ticket>;

constexpr duration for_ever = 2min;  // Beyond every step of these rules.

std::string rules_to_explain(dice& roll) {
  std::string keys = "strategy = 'oldest_first'\ntimeout = '60s'\n";
  keys += roll.one_in(4) ? "window = false\nroles = { tank = 1, damage = 1 }\nattributes = { level "
                           "= 5, home = ['ice'] }"
                         : random_stepped_rules(roll);
  for (const std::string key :
       {"same = ['build']", "distinct = ['platform']", "bands.hero = [12]", "distance.hero = 9",
        "max_latency = { start = 50, step = 40, every = '6s', max = 130 }"}) {
    if (roll.one_in(4) &&
        keys.find("\n" + key.substr(0, key.find_first_of(" ."))) == std::string::npos) {
      keys += "\n" + key;
    }
  }
  return keys;
}

void lift(mode_rules& mode, const blamed_rule& blamed) {
  const auto reads_it = [&](const auto& entry) { return entry.attribute == blamed.attribute; };
  const std::map<std::string, std::function<void()>> lifts{
      {"blocks", [] {}},
      {"window", [&] { mode.window.reset(); }},
      {"max_latency", [&] { mode.max_latency.reset(); }},
      {"max_team_gap", [&] { mode.max_team_gap.reset(); }},
      {"max_party_gap", [&] { mode.max_party_gap.reset(); }},
      {"max_size_gap", [&] { mode.max_size_gap.reset(); }},
      {"crossplay", [&] { mode.crossplay.reset(); }},
      {"compare", [&] { mode.compare.clear(); }},
      {"same", [&] { std::erase_if(mode.same, reads_it); }},
      {"overlap", [&] { std::erase_if(mode.overlap, reads_it); }},
      {"distinct", [&] { std::erase_if(mode.distinct, reads_it); }},
      {"counts", [&] { std::erase_if(mode.counts, reads_it); }},
      {"team_same", [&] { std::erase_if(mode.team_same, reads_it); }},
      {"team_distinct", [&] { std::erase_if(mode.team_distinct, reads_it); }},
      {"bands", [&] { mode.bands.erase(blamed.attribute); }},
      {"distance", [&] { mode.distance.erase(blamed.attribute); }},
      {"team_distance", [&] { mode.team_distance.erase(blamed.attribute); }},
      {"player_distance", [&] { mode.player_distance.erase(blamed.attribute); }},
  };
  lifts.at(blamed.rule)();
}

/// The rules, and the tickets that an explanation was of, as the checker sees them.
struct circumstances {
  rulebook book;
  ticket_serial subject{};
  ticket_map waiting;
  /// The subject and one other ticket each, at the last moment at which both waited.
  std::vector<ticket_map> pairs;

  [[nodiscard]] circumstances without(const std::vector<blamed_rule>& rules) const {
    circumstances lifted_ones = *this;
    for (const blamed_rule& blamed : rules) {
      lift(lifted_ones.book.modes.at("game"), blamed);
      if (blamed.rule == "blocks")
        lifted_ones.for_each_ticket([](checked_ticket& ticket) {
          for (player_request& player : ticket.request.players) player.blocks.clear();
        });
    }
    return lifted_ones;
  }

  [[nodiscard]] circumstances after(duration span) const {
    circumstances later = *this;
    later.for_each_ticket([&](checked_ticket& ticket) { ticket.waited += span; });
    return later;
  }

  void for_each_ticket(const std::function<void(checked_ticket&)>& change) {
    for (auto& [serial, ticket] : waiting) change(ticket);
    for (ticket_map& pair : pairs) {
      for (auto& [serial, ticket] : pair) change(ticket);
    }
  }

  [[nodiscard]] bool has_a_match() const {
    return exhaustive_search{book, waiting, subject}.finds_a_match();
  }

  /// Whether they could be in one match, whatever its size and its teams.
  [[nodiscard]] bool may_meet(const ticket_map& tickets) const {
    rulebook any_shape = book;
    mode_rules& mode = any_shape.modes.at("game");
    mode.teams = {{.name = "all", .max = 10}};
    mode.counts.clear();
    mode.team_same.clear();
    mode.compare.clear();
    mode.player_distance.clear();
    lineup match{.region = "default", .teams = {{.name = "all"}}};
    for (const auto& [serial, ticket] : tickets) {
      const ticket_request request = checking::with_declared(mode, ticket.request);
      for (std::uint16_t index = 0; const player_request& player : request.players) {
        const auto rating = mode.rating_from.empty()
                                ? player.rating
                                : std::get<double>(player.attributes.at(mode.rating_from));
        match.teams[0].seats.push_back({serial, index++, rating});
      }
    }
    ticket_map any_role = tickets;
    for (auto& [serial, ticket] : any_role) {
      for (player_request& player : ticket.request.players) player.roles.clear();
    }
    return std::ranges::all_of(
        broken_rules(any_shape, "game", any_role, match),
        [](const std::string& breach) { return breach.starts_with("the agreed"); });
  }

  /// How much longer the two of one pair would have had to wait until they may meet.
  [[nodiscard]] duration wait_to_meet(std::size_t pair) const {
    duration too_soon = -1ms;
    duration enough = for_ever;
    while (enough - too_soon > 1ms) {
      const duration tried = (too_soon + enough) / 2;
      ticket_map later = pairs.at(pair);
      for (auto& [serial, ticket] : later) ticket.waited += tried;
      (may_meet(later) ? enough : too_soon) = tried;
    }
    return enough;
  }
};

bool says(const explanation& told, std::string_view words) {
  return told.summary.find(words) != std::string::npos;
}

/// Returns which kind of explanation it was.
std::string check_explanation(const explanation& told, const circumstances& then) {
  std::vector<blamed_rule> rules = told.blamed;
  std::erase_if(rules,
                [](const blamed_rule& one) { return one.rule == "roles" || one.rule == "allow"; });
  const circumstances lifted_ones = then.without(rules);
  if (told.expected_wait && !says(told, " kept for ")) {
    CHECK(then.after(*told.expected_wait).has_a_match());
  }
  if (says(told, "which keeps its own") || says(told, "which keeps the ticket")) {
    const ticket_map alone{*then.waiting.find(then.subject)};
    CHECK_FALSE(then.may_meet(alone));
    // A second rule may keep its players apart until they meet an older ticket.
    CHECK(lifted_ones.may_meet(
        {{then.subject, {alone.begin()->second.request, then.book.modes.at("game").timeout}}}));
    return "its own";
  }
  if (says(told, "Waiting for")) CHECK_FALSE(then.has_a_match());
  if (says(told, "which keeps them from a match")) {
    CHECK_FALSE(then.has_a_match());
    CHECK(lifted_ones.has_a_match());
    if (rules.size() == 1 && rules[0].gives_way_in) CHECK_FALSE(says(told, "never give way"));
    return "between teams";
  }
  const auto judges_teams = [](const blamed_rule& one) {
    return one.rule == "compare" || one.rule.ends_with("_distance");
  };
  std::smatch count;
  if (!std::regex_search(told.summary, count, std::regex{"turned away (\\d+) of"}) ||
      std::ranges::any_of(rules, judges_teams)) {
    return "other";
  }
  const bool is_never = says(told, "will never give way");
  int met_sooner = 0;
  for (std::size_t pair = 0; pair < then.pairs.size(); ++pair) {
    const duration wait = then.wait_to_meet(pair);
    if (lifted_ones.wait_to_meet(pair) < wait && (!is_never || wait == for_ever)) ++met_sooner;
  }
  CHECK(met_sooner >= (rules.size() == 1 ? std::stoi(count[1]) : 1));
  return is_never ? "never" : "turned away";
}

}  // namespace

TEST_CASE("lift the rule that an explanation blames, and the ticket's lot improves") {
  std::map<std::string, int> kinds;
  for (int seed = 1; seed <= property_runs(); ++seed) {
    dice roll{seed};
    const std::string keys = rules_to_explain(roll);
    queue_fixture queue{keys};
    std::vector<std::pair<ticket_request, duration>> sent;
    for (int turn = 0; turn < 7; ++turn) {
      ticket_request request = random_ticket(roll, keys, 3 * turn);
      request = {.id = fmt::format("t{}", turn),
                 .mode = "game",
                 .players = request.players,
                 .attributes = request.attributes};
      for (player_request& player : request.players) {
        player.ratings.clear();
        player.latency = {{"default", player.latency["us"]}};
        if (keys.find("tank") != std::string::npos)
          player.roles = {roll.one_in(4) ? "tank" : "damage"};
      }
      if (!queue.refusal_of(request).empty()) continue;
      queue.enqueue(request);
      sent.emplace_back(request, queue.now());
      queue.run_for(duration{roll.from(1, 3000)});
    }

    for (const auto& [request, came] : sent) {
      if (!queue.waits(request.id)) continue;
      circumstances then{parse_rules("[modes.game]\n" + keys, "rules"),
                         queue.view(request.id).serial};
      for (const auto& [other, other_came] : sent) {
        const ticket_view seen = queue.view(other.id);
        const bool is_free =
            queue.waits(other.id) &&
            (seen.serial == then.subject || !says(queue.explain(other.id), "is kept for"));
        if (is_free) then.waiting[seen.serial] = {other, seen.waited};
        const duration together = other_came + seen.waited - came;
        if (seen.serial == then.subject || together < 0ms) continue;
        then.pairs.push_back(
            {{then.subject, {request, together}}, {seen.serial, {other, seen.waited}}});
      }
      const explanation told = queue.explain(request.id);
      CAPTURE(seed, keys, request.id, told.summary);
      ++kinds[check_explanation(told, then)];
      if (says(told, "(roles)")) ++kinds["roles"];
    }
  }
  for (const char* kind : {"its own", "between teams", "roles", "never", "turned away"}) {
    CAPTURE(kind);
    CHECK(30 * kinds[kind] > property_runs());
  }
}

}  // namespace greenroom
