#include "tests/sim/world/night_shift.hpp"

#include <fmt/format.h>

namespace greenroom {
namespace {

constexpr const char* on_duty = "operator:sim";
constexpr std::size_t queues_stopped = 3;
constexpr std::size_t players_picked_on = 24;
constexpr std::size_t looks_around = 24;

duration some_seconds(agenda& chance) {
  return std::chrono::floor<duration>(chance.between(500ms, 6s));
}

std::string any_mode_but_probe(sim_world& world) {
  const auto& modes = world.rules.rules.modes;
  for (;;) {
    const auto mode =
        std::next(modes.begin(), static_cast<std::ptrdiff_t>(world.time.below(modes.size())));
    if (mode->first != "probe") return mode->first;
  }
}

}  // namespace

void night_shift::plan_acts(moment within) {
  for (std::size_t i = 0; i < queues_stopped; ++i)
    calls_.later(world_.time.between({}, within), [this] { stop_a_queue(); });
  for (std::size_t i = 0; i < players_picked_on; ++i)
    calls_.later(world_.time.between({}, within), [this] { pick_on_the_oldest(); });
  for (std::size_t i = 0; i < looks_around; ++i)
    calls_.later(world_.time.between({}, within), [this] { look_around(); });
}

void night_shift::look_around() {
  calls_.ask(api::read_queues{}, {}, [this](const client_view& reply, moment) {
    const auto* screen = std::get_if<queues_view>(&reply);
    if (screen == nullptr) return;
    for (const cluster_view::queue& queue : screen->queues) {
      seen_.queue_screens.push_back(
          {queue.mode, queue.state == queue_state::open, queue.expected_wait});
    }
  });
  calls_.ask(api::list_tickets{.mode = any_mode_but_probe(world_), .limit = 3}, {},
             [this](const client_view& reply, moment) {
               const auto* page = std::get_if<tickets_view>(&reply);
               if (page == nullptr) return;
               for (const ticket_view& ticket : page->tickets) {
                 calls_.ask(api::explain_ticket{std::string{ticket.body.id()}}, {},
                            [this](const client_view& answer, moment) {
                              if (const auto* explained = std::get_if<explain_view>(&answer))
                                note(*explained);
                            });
               }
             });
}

void night_shift::note(const explain_view& explained) {
  const ticket_view& ticket = explained.ticket;
  const seen_explanation of_ticket{std::string{ticket.body.id()}, !has_ended(ticket.state),
                                   ticket.waited};
  if (explained.queues.empty()) seen_.explanations.push_back(of_ticket);
  for (const explanation& queue : explained.queues) {
    seen_explanation& told = seen_.explanations.emplace_back(of_ticket);
    told.mode = queue.mode;
    told.summary = queue.summary;
    told.window = queue.window;
    told.first_mode = ticket.body.unpack().mode;
  }
}

void night_shift::stop_a_queue() {
  agenda& chance = world_.time;
  const std::string mode = any_mode_but_probe(world_);
  const std::vector<std::string>& regions = world_.rules.rules.modes.at(mode).regions;
  const std::string region = chance.one_in(2) ? "" : regions.at(chance.below(regions.size()));
  const queue_state state = chance.one_in(3) ? queue_state::closed : queue_state::paused;
  calls_.ask(set_queue_state{mode, region, state, "Soon.", on_duty}, {},
             [=, this](const client_view&, moment) {
               seen_.acts.emplace(fmt::format("queue_{}", to_string(state)), mode);
               calls_.later(some_seconds(world_.time), [=, this] { open(mode, 2); });
             });
}

/// More than once, since a try at stopping it that got no answer may land after the first.
void night_shift::open(const std::string& mode, int times) {
  calls_.ask(set_queue_state{.mode = mode, .by = on_duty}, {},
             [=, this](const client_view&, moment) {
               if (times > 1) calls_.later(8s, [=, this] { open(mode, times - 1); });
             });
}

void night_shift::pick_on_the_oldest() {
  const std::string mode = any_mode_but_probe(world_);
  calls_.ask(
      api::list_tickets{.mode = mode, .limit = 1}, {}, [=, this](const client_view& reply, moment) {
        const auto* page = std::get_if<tickets_view>(&reply);
        if (page == nullptr || page->tickets.empty()) return;
        agenda& chance = world_.time;
        const ticket_body& ticket = page->tickets.front().body;
        const std::string player{ticket.player_id(0)};
        if (chance.one_in(2)) return ban(player, mode);
        if (chance.one_in(2))
          return act({}, cancel_ticket{.id = std::string{ticket.id()}, .excused_by = on_duty});
        act({}, set_cooldown{player, some_seconds(chance), on_duty}, "cooldown_started", player);
        if (chance.one_in(2)) act(some_seconds(chance), set_cooldown{player, {}, on_duty});
      });
}

void night_shift::ban(const std::string& player, const std::string& mode) {
  agenda& chance = world_.time;
  ban_terms terms{.length = chance.one_in(2) ? duration{} : some_seconds(chance)};
  if (chance.one_in(2)) terms.modes = {mode};
  act({}, set_ban{player, terms, on_duty}, "player_banned", player);
  if (chance.one_in(2)) act(some_seconds(chance), set_ban{player, {}, on_duty});
}

void night_shift::act(moment delay, const command& asked, const std::string& event,
                      const std::string& subject) {
  calls_.later(delay, [=, this] {
    calls_.ask(asked, {}, [=, this](const client_view& reply, moment) {
      if (!event.empty() && !std::holds_alternative<error_view>(reply))
        seen_.acts.emplace(event, subject);
    });
  });
}

}  // namespace greenroom
