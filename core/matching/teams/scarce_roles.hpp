#pragma once

#include "core/matching/search/search.hpp"

namespace greenroom {

/// False if the lead can have no match now, for want of players in some of these roles who may meet
/// it and each other. It looks at nobody else, so it is quick however many wait in other roles.
[[nodiscard]] bool could_fill_roles(match_search& search, candidate lead, role_set roles);

}  // namespace greenroom
