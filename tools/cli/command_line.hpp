#pragma once

namespace greenroom {

/// Runs the command that the arguments name. Returns 0, or 1 if it failed, or 2 for bad input.
[[nodiscard]] int run_command_line(int argc, char** argv);

}  // namespace greenroom
