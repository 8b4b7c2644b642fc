#pragma once

namespace greenroom {

/// From now on Ctrl-C, SIGTERM, a closed terminal and a closed pipe no longer end the process. They
/// are counted, so that a command can wind up and clean up.
void catch_interruptions();

/// Whether one has come. After a second, this throws, for a user who will not wait.
[[nodiscard]] bool asked_to_stop();

}  // namespace greenroom
