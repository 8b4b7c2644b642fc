#pragma once

#include "core/matching/entrant.hpp"

namespace greenroom {

/// From when `avoid_rematch` lets two tickets share a match, if a meeting in `excused` is no bar.
[[nodiscard]] cluster_time rematch_allowed_from(const mode_rules& mode, candidate a, candidate b,
                                                match_id excused);

}  // namespace greenroom
