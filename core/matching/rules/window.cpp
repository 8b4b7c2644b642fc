// Ratings must be close, and the longer the wait, the less close.

#include "core/matching/rules/window.hpp"

#include "core/matching/rules/rule.hpp"

namespace greenroom {

const hard_rule window_rule{
    .name = "window",
    .phrase = "the rating window",
    .applies = [](const mode_rules& mode) { return mode.window.has_value(); },
    .allows_from = window_allows_from,
};

}  // namespace greenroom
