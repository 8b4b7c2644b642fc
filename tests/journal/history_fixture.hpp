#pragma once

#include <memory>
#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "../unit/ledger/match_fixture.hpp"
#include "node/codec/encoding.hpp"
#include "node/history/databases.hpp"
#include "node/history/open_history.hpp"
#include "node/history/tables.hpp"
#include "node/views/replies.hpp"
#include "tests/processes/programs.hpp"
#include "tests/processes/test_postgres.hpp"

namespace greenroom {

/// A ledger with a calendar, and a history on SQLite or on PostgreSQL. A test that has one runs on
/// both.
class history_fixture : public match_fixture {
public:
  history_fixture() {
    if (GENERATE(false, true)) {
      static const test_postgres server{postgres_root()};
      static int schemas = 0;
      url_ = server.journal_url(fmt::format("history_{}", ++schemas));
      sql = postgres_database_at(read_postgres_address(url_.substr(url_.find("//") + 2), {}),
                                 history_tables::schema);
    } else {
      url_ = "sqlite:" + file().string();
      sql = sqlite_database_at(file(), history_tables::schema);
    }
    UNSCOPED_INFO(url_.substr(0, url_.find(':')));
    store = connect();
    set_date(first_date);
    change_mode([](mode_rules& mode) {
      mode.ratings = rating_system::elo;
      mode.backfill = true;
    });
    position = store->begin_run(store->position(), book.outline_feed());
  }

  [[nodiscard]] std::unique_ptr<history_store> connect() const {
    return open_history(url_, {}).store;
  }
  [[nodiscard]] std::filesystem::path file() const { return folder_ / "history.db"; }

  void set_date(calendar_time date) {
    book.apply(batch{.position = book.mark().position + 1, .time = book.now(), .date = date});
  }

  /// Writes all that history lacks and the ledger has.
  void catch_up() {
    while (position.written.after < book.last_event()) {
      position = store->write(
          position, book.page_for_history(std::max(position.written.after, book.feed_start())));
    }
  }

  /// The first player wins, unless it is given other ranks. With none it has no result.
  match_id duel(const std::string& one, const std::string& other,
                std::vector<std::uint32_t> ranks = {1, 2}) {
    const ticket_serial first = queue_with_new_id(one);
    const match_id match = play({first, queue_with_new_id(other)});
    if (!ranks.empty()) book.apply(report_result{match, {std::move(ranks)}});
    return match;
  }

  ticket_serial queue_with_new_id(const std::string& player) {
    return std::get<ticket_serial>(
        book.apply(creation(fmt::format("t{}", book.tickets_made() + 1), {player})).subject);
  }

  [[nodiscard]] static nlohmann::json shown(const client_view& view) {
    return nlohmann::json::parse(to_json(reply_with(view).body));
  }
  [[nodiscard]] nlohmann::json ask(decltype(history_question::asked) asked) const {
    return shown(store->answer({std::move(asked), book.last_event(), book.date()}).view);
  }

  [[nodiscard]] std::uint64_t count(const std::string& rows) const {
    return sql->select({"SELECT count(*) FROM @" + rows}).at(0).number(0);
  }

  /// Every text and blob of every table.
  [[nodiscard]] std::string dump() const {
    std::string all;
    for (const sql_table* table : history_tables::all) {
      for (const sql_row& row : sql->select({fmt::format("SELECT * FROM @{}", table->name)})) {
        for (std::size_t column = 0; column < table->columns.size(); ++column)
          all += row.text(column);
      }
    }
    return all;
  }

  static constexpr calendar_time first_date =
      std::chrono::sys_days{std::chrono::year{2026} / 12 / 31}.time_since_epoch() + 13h + 123ms;

private:
  temporary_folder folder_;
  std::string url_;

public:
  std::unique_ptr<sql_database> sql;
  std::unique_ptr<history_store> store;
  history_position position;
};

}  // namespace greenroom
