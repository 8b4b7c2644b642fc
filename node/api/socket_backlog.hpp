#pragma once

#include <list>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "actors/ports/clients.hpp"

namespace greenroom {

/// The tickets, matches, halls, parties and pages of events that wait until a socket has room for
/// them to be written. As views they share their matches, and a push gives way to a later one of
/// its subject.
class socket_backlog {
public:
  /// Whether it shows one of those.
  [[nodiscard]] static bool takes(const delivery& delivered);

  void add(const delivery& delivered);
  /// The oldest.
  [[nodiscard]] delivery take();

  [[nodiscard]] std::size_t size() const { return waiting_.size(); }
  /// About the memory that they hold.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
  /// A view's alternative, and its id.
  using subject_key = std::pair<std::size_t, std::uint64_t>;

  std::list<delivery> waiting_;
  absl::flat_hash_map<subject_key, delivery*> pushes_;
  std::size_t bytes_ = 0;
};

}  // namespace greenroom
