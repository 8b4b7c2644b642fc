#pragma once

#include <array>
#include <optional>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "core/matching/rules/widening.hpp"

namespace greenroom {

/// The waits at which a mode's rules give way, by whose wait counts.
///
/// Two tickets can tell from their own waits whether a usual bound lets them meet. One that goes by
/// the match's oldest or newest ticket depends on who else plays, so a search assumes both: it
/// takes its lead for the oldest, and tries each `stage` of the newest.
class wait_steps {
public:
  /// A search takes only tickets that came by some time, and the rules are as loose as that allows.
  struct stage {
    cluster_time came_by = never;
    cluster_time newest = always;  ///< Stands for them all: no rule gives way between their waits.
  };

  /// `usual` says whose wait counts if the bound does not.
  void add(const widening& bound, wait_of usual = wait_of::usual);
  void add(const std::optional<lapse>& lapses);

  [[nodiscard]] bool go_by(wait_of whose) const { return !bounds_of(whose).empty(); }
  [[nodiscard]] bool go_by_the_match() const {
    return go_by(wait_of::oldest) || go_by(wait_of::newest);
  }

  /// The next step for a ticket that has waited `since`, or `never`.
  [[nodiscard]] cluster_time next(wait_of whose, cluster_time since, cluster_time now) const;

  /// How long a newcomer waits until no rule that goes by them gives way further, up to `timeout`.
  [[nodiscard]] duration to_widen(duration timeout) const;

  /// The stages of the matches that such a ticket can be in. The first takes everybody, and the
  /// last is the ticket's own. Of very many, it gives a few.
  [[nodiscard]] absl::InlinedVector<stage, 4> stages(cluster_time since, cluster_time now) const;

private:
  [[nodiscard]] const std::vector<widening>& bounds_of(wait_of whose) const {
    return bounds_.at(static_cast<std::size_t>(whose));
  }
  [[nodiscard]] duration last_step_of_newest(duration waited) const;

  std::array<std::vector<widening>, 3> bounds_;
};

}  // namespace greenroom
