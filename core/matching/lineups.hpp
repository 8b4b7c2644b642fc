#pragma once

#include <string>

#include "core/matching/search.hpp"
#include "messages/lineup.hpp"

namespace greenroom {

/// Gives a match its roles, bots, region and agreed attributes. `here` is the queue's region.
[[nodiscard]] lineup line_up(const match_search& search, team_split split, const std::string& here);

}  // namespace greenroom
