#pragma once

#include <stdexcept>

namespace greenroom {

/// Bad usage or input. The message names the flag, field, row or line. A command that throws this
/// exits with status 2; any other exception gives 1.
class input_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

}  // namespace greenroom
