#pragma once

#include <memory>

#include "actors/ports/history_store.hpp"
#include "node/history/sql_database.hpp"

namespace greenroom {

/// History in the tables of `tables.hpp`.
class sql_history final : public history_store {
public:
  /// A history that `is_beside_journal` goes on with whatever cluster that journal has. Any other
  /// is refused to a second cluster, since both may be running.
  sql_history(std::unique_ptr<sql_database> database, bool is_beside_journal)
      : database_{std::move(database)}, is_beside_journal_{is_beside_journal} {}

  history_position position() override;
  history_position begin_run(const history_position& from, const feed_outline& feed) override;
  history_position write(const history_position& from, const history_page& page) override;
  void erase(const player_erasure& erasure) override;
  pruning prune(calendar_time before, std::uint64_t most_bytes) override;
  history_answer answer(const history_question& question) override;

private:
  std::unique_ptr<sql_database> database_;
  bool is_beside_journal_;
};

}  // namespace greenroom
