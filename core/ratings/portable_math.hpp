#pragma once

// The C library's exp and log differ in their last bit from one machine to the next. These use
// only operations that IEEE 754 defines exactly, and are within a few units in the last place.

namespace greenroom {

/// An exponent beyond 300 either way counts as 300, so that the result is positive and finite.
[[nodiscard]] double portable_exp(double exponent);

/// Of a positive, finite number.
[[nodiscard]] double portable_log(double number);

}  // namespace greenroom
