#pragma once

#include "messages/result.hpp"
#include "node/codec/field.hpp"

namespace greenroom {

/// A player of an import or an export, or a line of a ratings file. Throws `request_error`.
[[nodiscard]] rated_player read_rated_player(const field& whole);

}  // namespace greenroom
