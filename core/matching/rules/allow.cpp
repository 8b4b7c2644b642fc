// A mode takes only some values of an attribute. For a team's own `allow`, see `seating`.

#include "core/matching/rules/rule.hpp"
#include "core/matching/tickets/mode_attributes.hpp"

namespace greenroom {

extern const hard_rule allow_rule{
    .name = "allow",
    .applies = [](const mode_rules& mode) { return !mode.allow.empty(); },
    .validate = [](const mode_rules& mode,
                   const ticket_request& request) { return find_unallowed(mode.allow, request); },
};

}  // namespace greenroom
