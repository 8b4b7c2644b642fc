#pragma once

#include <stdexcept>
#include <string>

namespace greenroom {

/// A mistake of ours. Nothing recovers from it: a wrong node stops before it answers.
class broken_invariant : public std::logic_error {
public:
  using std::logic_error::logic_error;
};

/// Checked in release builds too.
inline void invariant(bool holds, const char* claim) {
  if (!holds) [[unlikely]] {
    throw broken_invariant{std::string{"broken invariant: "} + claim};
  }
}

}  // namespace greenroom
