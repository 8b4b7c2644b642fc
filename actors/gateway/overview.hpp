#pragma once

#include <memory>

#include "messages/views.hpp"

namespace greenroom {

class ledger;

/// The cluster at a glance.
struct overview {
  cluster_view cluster;
};

/// Runs beside the ledger, so its work is bounded however much the ledger holds.
[[nodiscard]] std::shared_ptr<const overview> view_overview(const ledger& copy);

}  // namespace greenroom
