#include "tests/sim/world/visitors.hpp"

#include <utility>

#include "tests/sim/world/as_seen.hpp"

namespace greenroom {
namespace {

using kind = exchange_seen::kind;

/// Longer than the checkers let a running node take.
constexpr moment client_timeout = 6s;

decltype(exchange_seen::answer) answer_in(const std::optional<delivery>& reply) {
  if (!reply) return no_answer{};
  const auto* error = std::get_if<error_view>(&reply->view);
  if (error == nullptr) return as_seen(std::get<ticket_view>(reply->view), reply->created);
  auto details = error->details;
  return seen_error{std::string{to_string(error->why)}, details["ticket_id"], details["player_id"]};
}

}  // namespace

void visitors::arrive(ticket_request request, const habits& way) {
  visitor& who = visitors_.emplace_back(visitor{request.id, way});
  seen_.requests.emplace(who.ticket, std::move(request));
  create(who);
  if (way.sends_twice) create(who);
  if (way.cancels_after) later(*way.cancels_after, &visitors::cancel, who);
}

void visitors::create(visitor& who) {
  ticket_request request = seen_.requests.at(who.ticket);
  if (!request.party.empty()) request.players.clear();
  ask(who, kind::create, api::create_ticket{std::move(request)}, {},
      [this, &who](bool is_definite) {
        if (!is_definite && !who.is_acknowledged) later(backoff(), &visitors::create, who);
      });
}

void visitors::cancel(visitor& who) {
  ask(who, kind::cancel, cancel_ticket{who.ticket}, {}, [this, &who](bool is_definite) {
    if (!is_definite) later(backoff(), &visitors::cancel, who);
  });
}

void visitors::consider(visitor& who, const std::string& match) {
  agenda& chance = world_.time;
  for (const player_request& player : seen_.requests.at(who.ticket).players) {
    if (who.way.is_fickle && chance.one_in(3)) continue;
    seen_.answers.push_back({who.ticket, player.id, match, !who.way.is_fickle || chance.one_in(2)});
    ++busy_;
    chance.after(chance.between({}, chance.one_in(20) ? 2s : 300ms),
                 [this, &who, number = seen_.answers.size() - 1] {
                   answer(who, number);
                   --busy_;
                 });
  }
}

void visitors::answer(visitor& who, std::size_t number) {
  const answer_sent& sent = seen_.answers[number];
  ask(
      who, kind::read,
      answer_check{sent.ticket, sent.player, *parse_match_id(sent.match), sent.accept}, {},
      [this, &who, number](bool is_definite) {
        if (is_definite) return;
        ++busy_;
        world_.time.after(backoff(), [this, &who, number] {
          answer(who, number);
          --busy_;
        });
      },
      [this, number] { seen_.answers[number].is_acknowledged = true; });
}

void visitors::glance(visitor& who) {
  ask(who, kind::read, api::read{{subject::kind::ticket, who.ticket}}, {}, [](bool) {});
}

void visitors::poll(visitor& who) {
  if (who.has_ended) return;
  const auto wait = std::chrono::floor<duration>(world_.time.between(100ms, 1500ms));
  ask(who, kind::read, api::read{{subject::kind::ticket, who.ticket}, who.version, wait}, wait,
      [this, &who](bool is_definite) {
        later(is_definite ? moment{} : backoff(), &visitors::poll, who);
      });
}

void visitors::follow(visitor& who) {
  if (who.has_ended) return;
  sim_clients& node = world_.clients_of(world_.time.below(world_.size()));
  const auto socket = std::make_shared<std::optional<client_id>>();
  const auto hang_up = [this, &who, &node, socket] {
    if (!*socket) return;
    node.disconnect(*std::exchange(*socket, std::nullopt));
    later(backoff(), &visitors::follow, who);
    --busy_;
  };

  ++busy_;
  *socket = node.connect([this, &who, hang_up](const std::optional<client_view>& pushed) {
    if (!pushed) return hang_up();
    const seen_ticket ticket = as_seen(std::get<ticket_view>(*pushed), false);
    seen_.exchanges.push_back({kind::push, who.ticket, {}, world_.time.now(), ticket});
    learn(who, ticket);
    if (has_ended(ticket.state)) hang_up();
  });
  node.call(**socket, api::follow{{subject::kind::ticket, who.ticket}},
            [this, &who, hang_up](const std::optional<delivery>& reply) {
              if (reply && std::holds_alternative<ticket_view>(reply->view)) return;
              glance(who);
              hang_up();
            });
}

void visitors::ask(visitor& who, kind is, api::operation operation, moment may_wait,
                   const then& next, const std::function<void()>& if_taken) {
  const std::size_t machine = world_.time.below(world_.size());
  sim_clients& node = world_.clients_of(machine);
  const client_id connection = node.connect();
  world_.time.after(may_wait + client_timeout,
                    [&node, connection] { node.disconnect(connection); });

  ++busy_;
  const moment lost_before = world_.lost_by_clock(machine);
  node.call(
      connection, std::move(operation),
      [=, this, &who, &node, asked = world_.time.now()](const std::optional<delivery>& reply) {
        node.disconnect(connection);
        const exchange_seen exchange{is,
                                     who.ticket,
                                     asked,
                                     world_.time.now(),
                                     answer_in(reply),
                                     may_wait == moment{} && world_.has_run_since(machine, asked),
                                     world_.lost_by_clock(machine) - lost_before};
        seen_.exchanges.push_back(exchange);
        const auto* made = reply ? std::get_if<ticket_view>(&reply->view) : nullptr;
        if (made != nullptr && made->party != party_serial{})
          seen_.requests.at(who.ticket) = made->body.unpack();
        const auto* ticket = std::get_if<seen_ticket>(&exchange.answer);
        const auto* error = std::get_if<seen_error>(&exchange.answer);
        if (ticket != nullptr && if_taken) if_taken();
        if (ticket != nullptr) learn(who, *ticket);
        // There is no more to see of a ticket that is lost. The checkers will report it.
        if (error != nullptr && error->error == "unknown_ticket")
          who.has_ended = who.is_acknowledged;
        // A create whose outcome was unknown can land after its repeat was refused.
        if (error != nullptr && error->error == "too_late" && !who.is_acknowledged) poll(who);
        next(ticket != nullptr || (error != nullptr && error->error != "unavailable"));
        --busy_;
      });
}

void visitors::learn(visitor& who, const seen_ticket& ticket) {
  if (ticket.version > who.version) {
    who.version = ticket.version;
    if (std::exchange(who.offered, ticket.offered) != ticket.offered && !ticket.offered.empty()) {
      consider(who, ticket.offered);
    }
  }
  if (ticket.hall && who.way.when_seated) std::exchange(who.way.when_seated, {})(*ticket.hall);
  if (!std::exchange(who.is_acknowledged, true)) {
    glance(who);
    const moment absence = who.way.walks_away ? 2 * seen_.requests.at(who.ticket).lease : 0s;
    later(absence, who.way.follows ? &visitors::follow : &visitors::poll, who);
  }
  if (has_ended(ticket.state) && !std::exchange(who.has_ended, true)) {
    glance(who);
    if (world_.time.one_in(4)) later(backoff(), &visitors::create, who);
    if (world_.time.one_in(4)) later(backoff(), &visitors::cancel, who);
  }
}

void visitors::later(moment delay, void (visitors::*action)(visitor&), visitor& who) {
  ++busy_;
  world_.time.after(delay, [this, action, &who] {
    (this->*action)(who);
    --busy_;
  });
}

}  // namespace greenroom
