#pragma once

// Tokens are JWTs signed with HS256. The HMAC is OpenSSL's, and no JWT library is used: cpp-jwt 1.4
// does not compare signatures in constant time, and libjwt 1.10 takes up to twice as long for a
// check, which every HTTP request needs on the thread that limits them.

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "messages/ticket.hpp"
#include "node/auth/secrets.hpp"

namespace greenroom {

/// A backend may do all that a player or a server may, and an operator all that a backend may.
enum class client_role : std::uint8_t { player, server, backend, cluster_operator };

inline constexpr std::array<std::string_view, 4> role_names{"player", "server", "backend",
                                                            "operator"};

/// Whether it is one of the studio's own services, which no rate and no confinement holds.
[[nodiscard]] constexpr bool is_studio(client_role role) {
  return role == client_role::backend || role == client_role::cluster_operator;
}

[[nodiscard]] std::string_view to_string(client_role role);
[[nodiscard]] std::optional<client_role> parse_role(std::string_view name);

/// Whoever mints a token shares no clock with the cluster but the calendar.
using wall_time = std::chrono::sys_seconds;

[[nodiscard]] wall_time wall_now();

struct token_claims {
  client_role role{};
  wall_time expires{};
  std::string subject;  ///< A player's id, or a server's match. Never empty for those two.
  std::optional<double> rating;
  std::map<std::string, double> ratings;
  attribute_map attributes;

  bool operator==(const token_claims&) const = default;
};

[[nodiscard]] std::string mint_token(const std::string& secret, const token_claims& claims);

/// Checks the signature before it reads anything. Throws an `unauthenticated` `request_error`.
[[nodiscard]] token_claims verify_token(const secrets& known, std::string_view token,
                                        wall_time now);

}  // namespace greenroom
