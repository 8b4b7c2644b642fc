#include "node/auth/join_tokens.hpp"

#include <utility>

#include "node/codec/encoding.hpp"
#include "node/codec/writer.hpp"

namespace greenroom {

std::chrono::seconds join_tokens::expiry() const {
  const std::chrono::seconds now = clock_().time_since_epoch();
  return now - now % step + step + least_life;
}

std::string join_tokens::token_for(const match_view& match, std::string_view player,
                                   std::string_view team, std::string_view role) {
  std::string packed;
  writer out{packed};
  record_writer claims{out};
  claims.add("sub", player);
  claims.add("match", to_string(match.id));
  claims.add("team", team);
  claims.add_unless_empty("role", role);
  if (match.server) claims.add("server", match.server->id);
  claims.add("exp", expiry().count());

  const std::shared_ptr<token> place = place_for(packed);
  std::call_once(place->signing, [&] { place->text = keys_->sign_jwt(to_json(packed)); });
  return place->text;
}

std::shared_ptr<join_tokens::token> join_tokens::place_for(const std::string& claims) {
  const std::scoped_lock held{mutex_};
  if (const auto known = older_.find(claims); known != older_.end()) return known->second;
  std::shared_ptr<token> place =
      recent_.try_emplace(claims, std::make_shared<token>()).first->second;
  if (recent_.size() == most_in_a_generation) older_ = std::exchange(recent_, {});
  return place;
}

}  // namespace greenroom
