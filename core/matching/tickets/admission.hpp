#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>

#include "core/rules_in_force.hpp"
#include "messages/commands.hpp"
#include "messages/views.hpp"

namespace greenroom {

/// Turns a well-formed request, with its id, into the command that queues it in every mode and
/// region that could match it. One that can never match gets `invalid_request`, with the reason,
/// and the field in `details["field"]`.
[[nodiscard]] std::variant<create_ticket, error_view> admit(const rules_in_force& rules,
                                                            const ticket_request& request);

/// The same for a stream of requests: it keeps what it works out about a mode until the rules
/// change.
class admission {
public:
  admission();
  admission(admission&&) noexcept;
  admission& operator=(admission&&) noexcept;
  ~admission();

  /// `unsigned_attributes` names those that a player sent and their token does not vouch for.
  [[nodiscard]] std::variant<create_ticket, error_view> admit(
      const std::shared_ptr<const rules_in_force>& rules, const ticket_request& request,
      std::span<const std::string> unsigned_attributes = {});

  class intakes;

private:
  std::shared_ptr<const rules_in_force> rules_;
  std::unique_ptr<intakes> intakes_;
};

}  // namespace greenroom
