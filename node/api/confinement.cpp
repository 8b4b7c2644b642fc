#include "node/api/confinement.hpp"

#include <algorithm>

#include "node/api/request_error.hpp"

namespace greenroom {
namespace {

/// A player measures their own latency, and an absurd one would swamp the figures for everyone.
constexpr double worst_own_latency = 10'000;

void forbid_unless(bool allowed, const char* why) {
  if (!allowed) throw request_error{errors::forbidden, why};
}

template <class Operation>
concept about_a_subject = requires(Operation asked) { asked.what; };

/// Whatever has no rule here is forbidden, so a new operation is closed until it is thought about.
struct player_confinement {
  const token_claims& claims;

  void as_themselves(const std::string& player) const {
    forbid_unless(player == claims.subject, "a player's token acts for that player only");
  }

  void operator()(api::create_ticket& asked) const {
    forbid_unless(asked.request.players.size() == 1, "a party's ticket needs a backend's token");
    forbid_unless(!is_for_backends(asked.request.id),
                  "ids that begin with _ are kept for backends");
    player_request& player = asked.request.players.front();
    as_themselves(player.id);
    player.rating = claims.rating;
    player.ratings = claims.ratings;
    for (auto& [region, latency] : player.latency) latency = std::min(latency, worst_own_latency);
    for (const auto& [name, value] : claims.attributes) asked.request.attributes[name] = value;
  }

  void operator()(api::cancel_ticket& /*asked*/) const {}
  void operator()(api::explain_ticket& /*asked*/) const {}
  void operator()(api::answer_check& asked) const { as_themselves(asked.player); }
  void operator()(api::start_hall& asked) const { as_themselves(asked.player); }
  void operator()(api::remove_from_hall& asked) const { as_themselves(asked.player); }

  template <class Operation>
  void operator()(Operation& asked) const {
    if constexpr (about_a_subject<Operation>) {
      if (asked.what.is == subject::kind::player) as_themselves(asked.what.id);
    } else {
      forbid_unless(false, "this is not for a player's token");
    }
  }
};

struct server_confinement {
  const token_claims& claims;

  void own_match(bool is_own) const {
    forbid_unless(is_own, "a server's token is good for its own match only");
  }

  void operator()(api::leave_match& asked) const { own_match(asked.match == claims.subject); }
  void operator()(api::set_backfill& asked) const { own_match(asked.match == claims.subject); }
  void operator()(api::report_result& asked) const { own_match(asked.match == claims.subject); }

  template <class Operation>
  void operator()(Operation& asked) const {
    if constexpr (about_a_subject<Operation>) {
      own_match(asked.what == subject{subject::kind::match, claims.subject});
    } else {
      own_match(false);
    }
  }
};

}  // namespace

void confine(api::operation& operation, const token_claims& claims) {
  if (claims.role == client_role::player) std::visit(player_confinement{claims}, operation);
  if (claims.role == client_role::server) std::visit(server_confinement{claims}, operation);
}

}  // namespace greenroom
