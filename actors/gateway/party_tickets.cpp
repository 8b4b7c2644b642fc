#include "actors/gateway/party_tickets.hpp"

#include <fmt/format.h>

#include "actors/gateway/party_refusals.hpp"
#include "core/halls/share_code.hpp"

namespace greenroom {

std::variant<api::create_ticket, error_view> with_members(api::create_ticket asked,
                                                          const party_view& party,
                                                          const std::string& by) {
  if (!by.empty() && by != party.leader) return not_the_leader();
  for (const party_member& member : party.members) {
    asked.request.players.push_back(member.profile.player());
    asked.request.players.back().data = member.data.view();
    std::ranges::copy(member.profile.unsigned_attributes,
                      std::back_inserter(asked.unsigned_attributes));
  }
  if (const std::size_t size = ticket_body{asked.request}.size(); size > most_ticket_bytes) {
    return error_view{refusal::invalid_request,
                      fmt::format("With what the party's members bring, the ticket takes {} bytes "
                                  "as msgpack, and may take {}.",
                                  size, most_ticket_bytes),
                      {{"field", "party"}}};
  }
  return asked;
}

std::variant<enter_party, error_view> party_entry(api::enter_party asked, bool is_own) {
  enter_party entry{.id = std::move(asked.id),
                    .code = read_share_code(asked.code),
                    .data = shared_bytes{asked.player.data},
                    .lease = asked.lease,
                    .is_own = is_own};
  if (entry.code.empty() && !asked.code.empty()) {
    return error_view{refusal::invalid_request, "code has no letter or digit", {{"field", "code"}}};
  }
  entry.profile = member_profile::of(asked.player, asked.unsigned_attributes);
  for (const auto& [name, value] : asked.player.attributes) {
    if (is_own && std::ranges::count(asked.unsigned_attributes, name) == 0)
      entry.profile.token_attributes.push_back(name);
  }
  return entry;
}

}  // namespace greenroom
