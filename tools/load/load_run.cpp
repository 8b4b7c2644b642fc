#include "tools/load/load_run.hpp"

#include <algorithm>
#include <deque>
#include <random>
#include <utility>

#include "messages/refusal.hpp"
#include "tools/load/connections.hpp"

namespace greenroom {
namespace {

using ticket_reply = client::reply<client::ticket>;
using std::chrono::microseconds;

constexpr unsigned conflict = 409;
constexpr unsigned too_many_requests = 429;
constexpr duration longest_poll = 10ms;
/// A hall lets nobody leave within its `min_stay`.
constexpr duration between_cancels = 250ms;

class load_driver {
public:
  explicit load_driver(const load_plan& plan)
      : plan_{plan},
        audit_{new_run_name() + '-'},
        connections_{open_connections(
            loop_,
            {.urls = plan.urls,
             .token = plan.token,
             .ca = plan.ca,
             .patience = plan.patience,
             .check_after = 1s,
             .waits_when_shed = plan.insists,
             .on_ticket = [this](const client::ticket& ticket) { saw(ticket); },
             // A ticket that a node has forgotten stays unfinished, and so is lost.
             .on_lost = [](const auto&, const client::error& why) { require_reachable(why); }},
            plan.sockets)} {
    lanes_.reserve(connections_.size());
    for (client::connection& each : connections_) {
      with_room_.push_back(&lanes_.emplace_back(lane{this, &each}));
    }
  }

  load_outcome run() {
    try {
      send_tickets();
      const std::uint64_t matched_in_time = audit_.counts().matched;
      poll_for(plan_.grace, [&] { return audit_.counts().unfinished() == 0 || stopping_; });
      cancel_the_rest();
      result_.matched_in_grace = audit_.counts().matched - matched_in_time;
    } catch (const cluster_unreachable& error) {
      if (audit_.counts().acknowledged == 0) throw;
      result_.failure = error.what();
    }
    result_.counts = audit_.counts();
    return std::move(result_);
  }

private:
  /// A connection, and its creates that await an answer.
  struct lane {
    load_driver* driver = nullptr;
    client::connection* connection = nullptr;
    std::size_t open = 0;
  };

  void send_tickets() {
    std::optional<planned_ticket> next = plan_.next_ticket();
    start_ = client::clock::now();
    while (next && !stopping_) {
      const auto now = client::clock::now();
      while (next && start_ + next->at <= now && !with_room_.empty()) {
        send(next->request, plan_.is_paced ? start_ + next->at : now);
        next = plan_.next_ticket();
      }
      const bool is_early = next && start_ + next->at > now;
      poll(is_early ? std::min(std::chrono::ceil<duration>(start_ + next->at - now), longest_poll)
                    : longest_poll);
    }
    while (unanswered_ > 0) poll(longest_poll);
  }

  void send(const ticket_request& request, client::clock::time_point due) {
    lane* way = with_room_.front();
    with_room_.pop_front();
    if (++way->open < plan_.in_flight) with_room_.push_back(way);

    copy_request(request, request_);
    request_.id = audit_.next_id();
    if (plan_.is_paced) due_.push_back(due);
    ++unanswered_;
    // A `std::function` holds two words without allocating.
    way->connection->create_ticket(request_, [way, due](const ticket_reply& reply) {
      way->driver->created(*way, due, reply);
    });
  }

  void created(lane& way, client::clock::time_point due, const ticket_reply& reply) {
    require_reachable(reply.error);
    const auto now = client::clock::now();
    --unanswered_;
    if (way.open-- == plan_.in_flight) with_room_.push_back(&way);
    result_.elapsed = now - start_;
    result_.replies.add(std::chrono::ceil<microseconds>(now - due));
    if (reply.tries.count > 1) result_.repeats += reply.tries.count - 1;
    if (reply) return saw(*reply);

    load_outcome::refusals& alike = result_.refused[reply.error.code];
    if (alike.count++ == 0) alike.first_message = reply.error.message;
    const bool was_shed =
        reply.status == too_many_requests || reply.error.code == to_string(refusal::overloaded);
    if (plan_.all_alike && reply.status != conflict && !was_shed) stopping_ = true;
  }

  void cancel_the_rest() {
    const auto deadline = client::clock::now() + plan_.patience;
    std::vector<std::string> left = audit_.unfinished_ids();
    while (!left.empty() && client::clock::now() < deadline) {
      std::size_t turn = 0;
      for (const std::string& id : std::exchange(left, {})) {
        cancel(connections_[turn++ % connections_.size()], id, left);
      }
      while (unanswered_ > 0) poll(longest_poll);
      if (!left.empty()) poll_for(between_cancels, [] { return false; });
    }
  }

  void cancel(client::connection& connection, const std::string& id,
              std::vector<std::string>& again) {
    ++unanswered_;
    const auto settle = [this, id, &again](const ticket_reply& reply) {
      require_reachable(reply.error);
      --unanswered_;
      if (reply) saw(*reply);
      if (reply.error.retry_after || reply.error.code == to_string(refusal::too_early)) {
        again.push_back(id);
      }
    };
    connection.cancel_ticket(id, [&connection, id, settle](const ticket_reply& reply) {
      reply.error.code == to_string(refusal::too_late) ? connection.get_ticket(id, settle)
                                                       : settle(reply);
    });
  }

  void saw(const client::ticket& ticket) {
    if (!audit_.saw(ticket)) return;
    if (ticket.state == client::ticket_state::matched) {
      result_.waits.add(ticket.waited);
      if (const auto last = plan_.is_paced ? audit_.completed_by(*ticket.match) : std::nullopt) {
        result_.pushes.add(std::chrono::ceil<microseconds>(client::clock::now() - due_[*last]));
      }
    }
    plan_.ended(ticket);
  }

  void poll(duration longest) {
    loop_.poll(longest);
    if (!plan_.carry_on(audit_.counts())) stopping_ = true;
  }

  void poll_for(duration span, const std::function<bool()>& is_done) {
    const auto end = client::clock::now() + span;
    while (!is_done() && client::clock::now() < end) poll(longest_poll);
  }

  const load_plan& plan_;
  ticket_audit audit_;
  client::loop loop_;
  std::vector<client::connection> connections_;
  std::vector<lane> lanes_;
  std::deque<lane*> with_room_;  ///< They take turns.
  client::ticket_request request_;
  std::deque<client::clock::time_point> due_;  ///< Of a paced run's tickets, by their numbers.
  load_outcome result_;
  client::clock::time_point start_;
  std::size_t unanswered_ = 0;
  bool stopping_ = false;
};

}  // namespace

std::string new_run_name() {
  constexpr std::string_view digits = "0123456789abcdefghijklmnopqrstuvwxyz";
  std::random_device source;
  std::string name(6, '0');
  for (char& digit : name) digit = digits[source() % digits.size()];
  return name;
}

load_outcome run_load(const load_plan& plan) {
  return load_driver{plan}.run();
}

}  // namespace greenroom
