#include "node/client/load_run.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include <fmt/format.h>

#include "messages/refusal.hpp"
#include "node/client/cluster_client.hpp"

namespace greenroom {
namespace {

constexpr unsigned conflict = 409;
constexpr duration longest_poll = 10ms;
/// A hall lets nobody leave within its `min_stay`.
constexpr duration between_cancels = 250ms;

class load_driver {
public:
  explicit load_driver(const load_plan& plan)
      : plan_{plan},
        audit_{new_run_name() + '-'},
        client_{{.nodes = plan.nodes,
                 .token = plan.token,
                 .ca = plan.ca,
                 .pushed = [this](const told_ticket& ticket) { saw(ticket); },
                 .vanished = [](const std::string&) {}},  // It stays unfinished, and so is lost.
                plan.sockets,
                plan.patience} {}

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
  void send_tickets() {
    std::optional<planned_ticket> next = plan_.next_ticket();
    start_ = client_clock::now();
    while (next && !stopping_) {
      const auto elapsed = client_clock::now() - start_;
      for (std::size_t full = 0; next && next->at <= elapsed && full < client_.size();) {
        roaming_connection& connection = client_.next_connection();
        if (connection.open_calls() >= plan_.in_flight) {
          ++full;
          continue;
        }
        full = 0;
        send(connection, next->request);
        next = plan_.next_ticket();
      }
      const bool is_early = next && next->at > elapsed;
      poll(is_early ? std::min(std::chrono::ceil<duration>(next->at - elapsed), longest_poll)
                    : longest_poll);
    }
    while (unanswered_ > 0) poll(longest_poll);
  }

  void send(roaming_connection& connection, ticket_request& request) {
    request.id = audit_.next_id();
    ++unanswered_;
    ticket_call call = ticket_call::create(request, [this](const call_answer& answer) {
      const auto now = client_clock::now();
      --unanswered_;
      result_.elapsed = now - start_;
      result_.replies.add(std::chrono::round<duration>(now - answer.asked));
      result_.repeats += answer.tries - 1;
      if (answer.ticket) return saw(*answer.ticket);
      load_outcome::refusals& alike = result_.refused[answer.error];
      if (alike.count++ == 0) alike.first_message = answer.message;
      if (plan_.all_alike && answer.status != conflict && !answer.was_shed) stopping_ = true;
    });
    call.insists = plan_.insists;
    connection.start(std::move(call));
  }

  void cancel_the_rest() {
    const auto deadline = client_clock::now() + plan_.patience;
    std::vector<std::string> left = audit_.unfinished_ids();
    while (!left.empty() && client_clock::now() < deadline) {
      for (const std::string& id : std::exchange(left, {})) cancel(id, left);
      while (unanswered_ > 0) poll(longest_poll);
      if (!left.empty()) poll_for(between_cancels, [] { return false; });
    }
  }

  void cancel(const std::string& id, std::vector<std::string>& again) {
    ++unanswered_;
    const auto settle = [this](const call_answer& answer) {
      --unanswered_;
      if (answer.ticket) saw(*answer.ticket);
    };
    client_.next_connection().start(
        ticket_call::cancel(id, [this, id, settle, &again](const call_answer& answer) {
          if (answer.error == to_string(refusal::too_late)) {
            return client_.next_connection().start(ticket_call::read(id, settle));
          }
          if (answer.error == to_string(refusal::too_early)) again.push_back(id);
          settle(answer);
        }));
  }

  void saw(const told_ticket& ticket) {
    if (!audit_.saw(ticket)) return;
    if (ticket.state == ticket_state::matched) result_.waits.add(ticket.waited);
    plan_.ended(ticket);
  }

  void poll(duration longest) {
    client_.poll(longest);
    if (!plan_.carry_on(audit_.counts())) stopping_ = true;
  }

  void poll_for(duration span, const std::function<bool()>& is_done) {
    const auto end = client_clock::now() + span;
    while (!is_done() && client_clock::now() < end) poll(longest_poll);
  }

  const load_plan& plan_;
  ticket_audit audit_;
  cluster_client client_;
  load_outcome result_;
  client_clock::time_point start_;
  std::size_t unanswered_ = 0;
  bool stopping_ = false;
};

}  // namespace

void time_spread::add(duration span) {
  ++counts_[span];
  ++total_;
}

std::optional<duration> time_spread::at(double share) const {
  const auto rank = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(total_)));
  std::uint64_t passed = 0;
  for (const auto& [span, count] : counts_) {
    passed += count;
    if (passed >= rank) return span;
  }
  return std::nullopt;
}

std::string new_run_name() {
  return fmt::format("{:08x}", std::random_device{}());
}

load_outcome run_load(const load_plan& plan) {
  return load_driver{plan}.run();
}

}  // namespace greenroom
