#pragma once

#include <map>
#include <string>

#include "node/auth/credentials.hpp"

namespace greenroom {

inline constexpr const char* usual_secret = "32 characters that nobody guesses";

inline std::map<std::string, std::string> with_secret(const std::string& secret = usual_secret) {
  return {{"GREENROOM_SECRET", secret}};
}

inline std::string token_of(client_role role, const std::string& subject = {},
                            const std::string& secret = usual_secret) {
  return mint_token(secret, {role, wall_now() + 1h, subject});
}

inline std::string bearer(const std::string& token) {
  return token.empty() ? "" : "Authorization: Bearer " + token + "\r\n";
}

}  // namespace greenroom
