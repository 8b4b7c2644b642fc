#include "actors/gateway/overview.hpp"

#include "core/ledger/ledger.hpp"

namespace greenroom {

std::shared_ptr<const overview> view_overview(const ledger& copy) {
  return std::make_shared<overview>(overview{copy.view_cluster()});
}

}  // namespace greenroom
