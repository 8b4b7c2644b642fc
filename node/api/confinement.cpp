#include "node/api/confinement.hpp"

#include <algorithm>

#include "node/codec/request_error.hpp"

namespace greenroom {
namespace {

/// A player measures their own latency, and an absurd one would swamp the figures for everyone.
constexpr double worst_own_latency = 10'000;

constexpr const char* own_match_only = "a server's token is good for its own match only";

void forbid_unless(bool allowed, const char* why) {
  if (!allowed) throw request_error{errors::forbidden, why};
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
  forbid_unless(request.players.size() == 1, "a party's ticket needs a backend's token");
  forbid_unless(!is_for_backends(request.id), "ids that begin with _ are kept for backends");
  player_request& player = request.players.front();
  require_own(player.id, claims);
  player.rating = claims.rating;
  player.ratings = claims.ratings;
  for (auto& [region, latency] : player.latency) latency = std::min(latency, worst_own_latency);
  for (const auto& [name, value] : claims.attributes) {
    request.attributes[name] = value;
    player.attributes.erase(name);
  }
  for (const attribute_map* given : {&request.attributes, &player.attributes}) {
    for (const auto& [name, value] : *given) {
      if (!claims.attributes.contains(name)) unsigned_attributes.push_back(name);
    }
  }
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
