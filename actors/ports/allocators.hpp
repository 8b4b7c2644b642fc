#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "messages/server.hpp"
#include "messages/views.hpp"

namespace greenroom {

/// What came of one call for a server.
struct allocation {
  enum class verdict : std::uint8_t {
    allocated,
    starting,   ///< Ask again for the same match: its server is on its way.
    contended,  ///< Nothing was allocated, but another try may succeed.
    no_server,  ///< Nothing was allocated, because none is free.
    failed,     ///< Nothing was allocated: the allocator said so, or could not be reached.
    garbled,    ///< The reply made no sense, and a server may have been allocated.
    unanswered  ///< The call went out and no reply came, so a server may have been allocated.
  };

  verdict is = verdict::failed;
  game_server server;
  std::string cause;  ///< For the log, unless it was allocated.
};

/// The way to the studio's game servers.
class allocators {
public:
  virtual ~allocators() = default;

  /// Never blocks, and never retries. Calls `done` once, from any thread, within the rules'
  /// timeout. The caller bounds how many calls are open.
  virtual void allocate(const allocator_rules& rules, std::shared_ptr<const match_view> match,
                        std::function<void(allocation)> done) = 0;
};

}  // namespace greenroom
