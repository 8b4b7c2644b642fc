#pragma once

#include <optional>

#include "core/halls/hall_policy.hpp"

namespace greenroom {

/// A full hall from the tickets of two, if a bounded search finds one. It keeps as much of `fuller`
/// as it can, and then the oldest of `thinner`.
[[nodiscard]] std::optional<hall_group> fill_from(const hall_policy& policy,
                                                  const hall_group& fuller,
                                                  const hall_group& thinner, cluster_time now);

/// `fuller` with every ticket of `thinner` that can join it, oldest first. Empty if none can.
/// Players only ever move to a hall that is at least as full as their own, so moves come to an end.
[[nodiscard]] std::optional<hall_group> gather_into(const hall_policy& policy,
                                                    const hall_group& fuller,
                                                    const hall_group& thinner, cluster_time now);

}  // namespace greenroom
