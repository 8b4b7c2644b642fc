#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>
#include <greenroom/objects.hpp>

#include "messages/ticket.hpp"

namespace greenroom {

/// How well a run's matched tickets did.
class match_tally {
public:
  void sent(const ticket_request& request);
  void ended(const client::ticket& ticket);

  /// In seconds.
  [[nodiscard]] std::optional<double> mean_wait() const;
  /// Of the matched players who were given an idol, the share whose latest ticket listed it first.
  [[nodiscard]] std::optional<double> first_idol_share() const;

private:
  absl::flat_hash_map<std::string, std::string> first_idols_;  ///< By player, until matched.
  duration waited_{};
  std::uint64_t tickets_ = 0;
  std::uint64_t with_idol_ = 0;
  std::uint64_t with_first_idol_ = 0;
};

}  // namespace greenroom
