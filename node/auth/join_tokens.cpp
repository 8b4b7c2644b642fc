#include "node/auth/join_tokens.hpp"

#include "node/codec/encoding.hpp"
#include "node/codec/writer.hpp"

namespace greenroom {

const std::string& join_tokens::token_for(const match_view& match, std::string_view player,
                                          std::string_view team, std::string_view role) {
  const std::chrono::seconds now = clock_().time_since_epoch();
  claims_.clear();
  writer out{claims_};
  record_writer claims{out};
  claims.add("sub", player);
  claims.add("match", to_string(match.id));
  claims.add("team", team);
  claims.add_unless_empty("role", role);
  if (match.server) claims.add("server", match.server->id);
  claims.add("exp", (now - now % step + step + least_life).count());

  if (const auto known = signed_.find(claims_); known != signed_.end()) return known->second;
  if (signed_.size() == most_remembered) signed_.clear();
  return signed_.emplace(claims_, keys_->sign_jwt(to_json(claims_))).first->second;
}

}  // namespace greenroom
