#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "actors/gateway/ledger_calls.hpp"
#include "actors/gateway/ticket_intake.hpp"
#include "core/matching/tickets/admission.hpp"

namespace greenroom {

/// Takes a request for a ticket as far as the ledger: it is shed, refused, or written.
///
/// Two kinds wait for a read first. A party's ticket needs the party's members. And a refusal
/// stands only once this node is up to date, since another may have acknowledged new rules, or this
/// very request under older ones.
class ticket_calls {
public:
  using rules_pointer = std::shared_ptr<const rules_in_force>;

  /// Refusals are added to `out`. `draw_secret` gives the entropy of a new hall's code.
  ticket_calls(ledger_calls& ledger, std::vector<delivery>& out, ticket_intake intake,
               std::function<std::uint64_t()> draw_secret)
      : ledger_{ledger},
        out_{out},
        intake_{std::move(intake)},
        draw_secret_{std::move(draw_secret)} {}

  /// The request has its id.
  void take(api::create_ticket&& asked, pending_call&& purpose, const rules_pointer& rules,
            local_time now);

  /// For the answer to a call that has `unadmitted`. False if that answer is the caller's;
  /// otherwise the call goes on, and `purpose` has been moved from.
  [[nodiscard]] bool resume(pending_call& purpose, const client_view& seen,
                            const rules_pointer& rules, local_time now);

  /// The ledger has answered the oldest write that `is_ticket`.
  void answered(local_time now) { intake_.answered(now); }

private:
  void submit(const api::create_ticket& asked, std::optional<party_origin> party,
              pending_call&& purpose, const rules_pointer& rules, local_time now);
  void read_first(pending_call&& purpose);
  void refuse(const pending_call& purpose, error_view why);

  ledger_calls& ledger_;
  std::vector<delivery>& out_;
  ticket_intake intake_;
  admission admission_;
  std::function<std::uint64_t()> draw_secret_;
};

}  // namespace greenroom
