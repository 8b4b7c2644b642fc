#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "messages/time.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {

/// A kind of error as a client is told it: the status, and the name in `error`.
struct error_kind {
  unsigned status = 0;
  std::string_view name;
};

/// The errors of requests that never reach the gateway actor, whose own are `refusal`s.
namespace errors {
inline constexpr error_kind invalid_request{400, "invalid_request"};
inline constexpr error_kind unauthenticated{401, "unauthenticated"};
inline constexpr error_kind forbidden{403, "forbidden"};
inline constexpr error_kind unknown_route{404, "unknown_route"};
inline constexpr error_kind wrong_method{405, "wrong_method"};
inline constexpr error_kind too_slow{408, "too_slow"};
inline constexpr error_kind too_large{413, "too_large"};
inline constexpr error_kind rate_limited{429, "rate_limited"};
}  // namespace errors

class request_error : public input_error {
public:
  request_error(error_kind why, const std::string& message, std::string field_path = {})
      : input_error{message}, kind{why}, path{std::move(field_path)} {}

  error_kind kind;
  std::string path;  ///< The field at fault, such as "players[0].rating", or empty.
  std::optional<duration> retry_after;
};

}  // namespace greenroom
