#pragma once

#include "tests/sim/world/persistent_calls.hpp"
#include "tests/sim/world/visitors.hpp"

namespace greenroom {

/// Parties, on their players' own tokens. One player makes each; others join, follow it for a
/// while, change what they bring, and leave; and whoever leads it queues it, hands it over and
/// removes members. The players are few, so they move between parties, and make tickets of their
/// own too.
class bands {
public:
  bands(sim_world& world, history& seen, visitors& guests)
      : world_{world}, chance_{world.time}, calls_{world}, seen_{seen}, guests_{guests} {}

  void form();

  [[nodiscard]] bool all_have_left() const { return calls_.open() == 0; }

private:
  [[nodiscard]] std::string some_friend();
  /// With the party's id if `code` is empty.
  void enter(const std::string& id, const std::string& code,
             const std::function<void(const seen_party&)>& next = {});
  void follow(const std::string& party, const std::string& player);
  void act(const seen_party& party);
  void queue(const seen_party& party);
  /// A party in the reply goes to `next`, if the player is in it.
  void ask(const api::operation& operation, const std::string& player,
           const std::function<void(const seen_party&)>& next = {});

  sim_world& world_;
  agenda& chance_;
  persistent_calls calls_;
  history& seen_;
  visitors& guests_;
  std::size_t last_id_ = 0;
};

}  // namespace greenroom
