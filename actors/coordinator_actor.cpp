#include <deque>
#include <utility>
#include <vector>

#include "actors/node_context.hpp"

namespace greenroom {
namespace {

/// How long a claim stands if its coordinator neither commits nor releases it.
constexpr duration claim_hold = 10s;

/// Takes each proposal through its two phases under a fresh match id: claim, then commit. No mode
/// has a step between the two, so they go out together and share a batch. The commit names the
/// match, so it does nothing if the claim was refused.
class coordinator_actor final : public node_actor<coordinator_handle> {
public:
  coordinator_actor(caf::actor_config& config, const node_context* node)
      : node_actor{config, node, "coordinator"} {}

  behavior_type make_behavior() override {
    return {
        [this](mail::propose& asked) { reserve(asked); },
        [this](mail::settled& finished) { report_refusals(finished); },
        [this](mail::joined member) { minter_ = member.as; },
    };
  }

private:
  void reserve(mail::propose& asked) {
    std::vector<command> commands;
    for (proposal& proposed : asked.proposals) {
      const auto match = mint<match_id>(minter_, ++minted_);
      commands.emplace_back(claim_tickets{match, std::move(proposed), claim_hold});
      commands.emplace_back(commit_match{match});
      proposers_.push_back(asked.reply_to);
    }
    tell(node_.ledger, mail::submit{std::move(commands), self()});
  }

  void report_refusals(mail::settled& finished) {
    // What is settled together was submitted together, so it has one proposer.
    const mail::proposer_handle proposer = proposers_.front();
    mail::proposals_refused refused;
    for (std::size_t i = 0; i < finished.commands.size(); ++i) {
      auto* claim = std::get_if<claim_tickets>(&finished.commands[i]);
      if (claim == nullptr) continue;
      proposers_.pop_front();
      invariant(finished.outcomes[i].refused != refusal::invalid_request,
                "a proposal is well formed");
      if (finished.outcomes[i].refused) refused.proposals.push_back(std::move(claim->proposed));
    }
    if (!refused.proposals.empty()) tell(proposer, std::move(refused));
  }

  incarnation minter_{};
  std::uint64_t minted_ = 0;
  std::deque<mail::proposer_handle> proposers_;  ///< One for each claim in flight.
};

}  // namespace

coordinator_handle spawn_coordinator(caf::actor_system& system, const node_context& node) {
  return system.spawn<coordinator_actor>(&node);
}

}  // namespace greenroom
