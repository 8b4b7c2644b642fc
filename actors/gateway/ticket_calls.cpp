#include "actors/gateway/ticket_calls.hpp"

#include <utility>

#include "actors/gateway/answers.hpp"
#include "actors/gateway/call_limits.hpp"
#include "actors/gateway/party_tickets.hpp"

namespace greenroom {
namespace {

constexpr std::uint8_t tries_at_a_party_ticket = 4;

}  // namespace

void ticket_calls::take(api::create_ticket&& asked, pending_call&& purpose,
                        const rules_pointer& rules, local_time now) {
  if (asked.request.party.empty()) return submit(asked, {}, std::move(purpose), rules, now);
  purpose.unadmitted = std::make_shared<api::create_ticket>(std::move(asked));
  read_first(std::move(purpose));
}

bool ticket_calls::resume(pending_call& purpose, const client_view& seen,
                          const rules_pointer& rules, local_time now) {
  const std::shared_ptr<const api::create_ticket> asked = purpose.unadmitted;
  if (!purpose.is_ticket && std::holds_alternative<nothing_view>(seen)) {
    submit(*asked, {}, std::move(purpose), rules, now);
  } else if (const auto* party = std::get_if<party_view>(&seen)) {
    auto made = with_members(*asked, *party, purpose.player);
    if (auto* refused = std::get_if<error_view>(&made)) {
      refuse(purpose, std::move(*refused));
    } else {
      party_origin origin{party->serial, party->members_version, purpose.player};
      submit(std::get<api::create_ticket>(made), std::move(origin), std::move(purpose), rules, now);
    }
  } else if (is_refusal(seen, refusal::stale_party) && purpose.tries < tries_at_a_party_ticket) {
    read_first(std::move(purpose));
  } else {
    return false;
  }
  return true;
}

void ticket_calls::submit(const api::create_ticket& asked, std::optional<party_origin> party,
                          pending_call&& purpose, const rules_pointer& rules, local_time now) {
  // A ticket that joins a hall by its code may name any mode, or none.
  const std::string no_mode;
  const std::string& mode =
      rules->book.modes.contains(asked.request.mode) ? asked.request.mode : no_mode;
  if (auto shed = intake_.shed(mode, now)) return refuse(purpose, *std::move(shed));

  auto admitted = admission_.admit(rules, asked.request, asked.unsigned_attributes);
  if (auto* refused = std::get_if<error_view>(&admitted)) {
    if (purpose.unadmitted) return refuse(purpose, std::move(*refused));
    purpose.unadmitted = std::make_shared<api::create_ticket>(asked);
    return read_first(std::move(purpose));
  }
  auto& creation = std::get<create_ticket>(admitted);
  creation.party = std::move(party);
  if (creation.entry && creation.entry->code.empty()) creation.entry->entropy = draw_secret_();
  intake_.took(mode, weight_of(asked.request), now);
  purpose.is_ticket = true;
  ledger_.write(std::move(creation), std::move(purpose));
}

void ticket_calls::read_first(pending_call&& purpose) {
  purpose.is_ticket = false;
  ++purpose.tries;
  before_admission query{purpose.unadmitted->request};
  ledger_.read(std::move(query), std::move(purpose));
}

void ticket_calls::refuse(const pending_call& purpose, error_view why) {
  out_.push_back(purpose.from->reply(std::move(why)));
}

}  // namespace greenroom
