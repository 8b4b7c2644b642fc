#pragma once

#include <string>
#include <string_view>

#include "node/codec/field.hpp"
#include "node/system/dot_segment.hpp"

namespace greenroom {

/// Reads the id of a new ticket, party or player. Calls that only look
/// an id up do not use this, so what 0.1.0 stored under such an id can still be reached.
[[nodiscard]] inline std::string new_path_id(const field& given) {
  const std::string_view id = given.name();
  if (is_dot_segment(id)) given.refuse(R"(cannot be "." or "..", which no URL can name)");
  return std::string{id};
}

/// The same for the player whom a token names.
[[nodiscard]] inline std::string own_path_id(std::string_view id) {
  if (!is_dot_segment(id)) return std::string{id};
  throw request_error{errors::invalid_request,
                      R"(the token's sub cannot be "." or "..", which no URL can name)"};
}

}  // namespace greenroom
