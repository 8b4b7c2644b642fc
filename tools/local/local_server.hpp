#pragma once

#include <optional>
#include <string>

#include "node/system/http_client.hpp"
#include "tools/local/child_process.hpp"

namespace greenroom {

/// A server on loopback that can be stopped in several ways, and started again. Start it from a
/// thread that outlives it.
class local_server {
public:
  /// Does not start it. It is ready when `readiness` is answered with 200.
  local_server(std::string name, process_spec spec, http_call readiness, tls_files tls = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  /// A change holds from the next start.
  [[nodiscard]] process_spec& spec() { return spec_; }
  /// The latest process. Only after a start.
  [[nodiscard]] child_process& process() { return process_.value(); }

  /// Returns at once. A process that still runs is killed first.
  void start();
  /// SIGKILL.
  void kill();
  /// SIGTERM. The exit status, or nothing if it outlasts `patience`.
  std::optional<int> stop(duration patience = 60s);
  void pause();
  void resume();

  [[nodiscard]] bool running() { return process_ && process_->running(); }
  [[nodiscard]] bool ready();
  /// Throws, quoting the end of the log, if the process ends or `patience` runs out.
  void wait_until_ready(duration patience = 60s);

  /// The last lines that it wrote, over all of its starts.
  [[nodiscard]] std::string log(std::size_t most_lines = SIZE_MAX) const;

private:
  std::string name_;
  process_spec spec_;
  http_call readiness_;
  http_client http_;
  std::optional<child_process> process_;
};

}  // namespace greenroom
