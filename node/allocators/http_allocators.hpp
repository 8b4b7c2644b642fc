#pragma once

#include "actors/ports/allocators.hpp"
#include "node/allocators/call_pool.hpp"
#include "node/auth/keyring.hpp"

namespace greenroom {

/// Calls webhooks and Agones. A `cause` names the allocator by its scheme, host and port only.
class http_allocators final : public allocators {
public:
  explicit http_allocators(const keyring& keys) : keys_{keys} {}

  void allocate(const allocator_rules& rules, std::shared_ptr<const match_view> match,
                std::function<void(allocation)> done) override;

  /// Drops the open calls. Once it returns, no `done` is called.
  void stop() { calls_.stop(); }

private:
  const keyring& keys_;
  call_pool calls_;
};

}  // namespace greenroom
