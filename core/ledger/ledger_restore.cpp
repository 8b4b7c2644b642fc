#include <algorithm>
#include <utility>

#include "core/ledger/ledger.hpp"

namespace greenroom {

ledger_state ledger::restored(std::uint64_t entropy) && {
  const end_reason reason{"restored", "The cluster was restored from a backup. Queue again."};
  state_.mark.position = 1;
  state_.format = std::max(state_.format, oldest_shared_format);
  state_.journal = {};
  state_.shortages.clear();
  state_.nodes.retire_all();
  begin_term(entropy);

  // Their servers are not reported as unused: the match may have begun since, and be under way.
  while (!awaiting_server_.empty()) stop_awaiting_server(*awaiting_server_.begin());
  for (auto id = state_.backfills.after({}); id; id = state_.backfills.after(*id)) {
    run(set_backfill{*id, false}, {});
  }
  while (!private_halls_.empty()) close_private_hall(*private_halls_.begin(), reason);
  for (auto serial = state_.tickets.after({}); serial; serial = state_.tickets.after(*serial)) {
    if (has_ended(state_.tickets.at(*serial).state)) continue;
    withdraw(*serial, ticket_state::expired, reason);
    changes_ = {};
  }
  return std::move(state_);
}

ledger_state ledger::rules_and_ratings_of(const ledger_state& saved, std::uint64_t entropy) {
  return ledger{{.nodes = saved.nodes,
                 .rules = saved.rules,
                 .last_loaded = saved.last_loaded,
                 .key_seed = saved.key_seed,
                 .format = saved.format,
                 .file_checksum = saved.file_checksum,
                 .ratings = saved.ratings}}
      .restored(entropy);
}

}  // namespace greenroom
