#include "node/api/confinement.hpp"

#include <algorithm>

#include "node/codec/request_error.hpp"

namespace greenroom {
namespace {

/// A player measures their own latency, and an absurd one would swamp the figures for everyone.
constexpr double worst_own_latency = 10'000;

constexpr const char* ids_for_backends = "ids that begin with _ are kept for backends";
constexpr const char* own_match_only = "a server's token is good for its own match only";

void forbid_unless(bool allowed, const char* why) {
  if (!allowed) throw request_error{errors::forbidden, why};
}

void cap_latencies(std::map<std::string, double>& latencies) {
  for (auto& [region, latency] : latencies) latency = std::min(latency, worst_own_latency);
}

void make_own(player_request& player, const token_claims& claims) {
  require_own(player.id, claims);
  player.rating = claims.rating;
  player.ratings = claims.ratings;
  cap_latencies(player.latency);
}

void note_unsigned(const attribute_map& given, const token_claims& claims,
                   std::vector<std::string>& names) {
  for (const auto& [name, value] : given) {
    if (!claims.attributes.contains(name)) names.push_back(name);
  }
}

}  // namespace

void require_own(std::string& player, const token_claims& claims) {
  if (player.empty()) player = claims.subject;
  forbid_unless(claims.role == client_role::player && player == claims.subject,
                "a player's token acts for that player only");
}

void require_own(match_id match, const token_claims& claims) {
  forbid_unless(claims.role == client_role::server && parse_match_id(claims.subject) == match,
                own_match_only);
}

void to_own_ticket(api::operation& operation, const token_claims& claims) {
  auto& [request, follow, unsigned_attributes] = std::get<api::create_ticket>(operation);
  forbid_unless(!is_for_backends(request.id), ids_for_backends);
  if (!request.party.empty()) {
    // What the leader's token says is true of the leader alone, who has brought it to the party.
    return note_unsigned(request.attributes, {}, unsigned_attributes);
  }
  forbid_unless(request.players.size() == 1,
                "a player's token cannot name other players; make a party");
  player_request& player = request.players.front();
  make_own(player, claims);
  for (const auto& [name, value] : claims.attributes) {
    request.attributes[name] = value;
    player.attributes.erase(name);
  }
  note_unsigned(request.attributes, claims, unsigned_attributes);
  note_unsigned(player.attributes, claims, unsigned_attributes);
}

void to_own_entry(api::operation& operation, const token_claims& claims) {
  auto& asked = std::get<api::enter_party>(operation);
  forbid_unless(!is_for_backends(asked.id), ids_for_backends);
  make_own(asked.player, claims);
  note_unsigned(asked.player.attributes, claims, asked.unsigned_attributes);
  for (const auto& [name, value] : claims.attributes) asked.player.attributes[name] = value;
}

void to_own_profile(api::operation& operation, const token_claims& claims) {
  auto& asked = std::get<change_party_member>(std::get<command>(operation));
  require_own(asked.player, claims);
  if (asked.latency) cap_latencies(*asked.latency);
  asked.vouched = {claims.rating, claims.ratings, claims.attributes};
  asked.is_own = true;
}

void to_own_part(api::operation& operation, const token_claims& claims) {
  subject named;
  const auto note = [&](const auto& asked) {
    if constexpr (requires { asked.what; }) named = asked.what;
  };
  std::visit(note, std::get<api::query>(operation));
  if (claims.role == client_role::server) {
    forbid_unless(named == subject{subject::kind::match, claims.subject}, own_match_only);
  } else if (named.is == subject::kind::player) {
    require_own(named.id, claims);
  }
}

}  // namespace greenroom
