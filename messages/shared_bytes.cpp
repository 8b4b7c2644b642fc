#include "messages/shared_bytes.hpp"

namespace greenroom {

void shared_bytes::let_go(block* shared) noexcept {
  if (shared->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) operator delete(shared);
}

}  // namespace greenroom
