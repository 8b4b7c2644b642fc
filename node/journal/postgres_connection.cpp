#include "node/journal/postgres_connection.hpp"

#include <poll.h>

#include <deque>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <libpq-fe.h>

#include "messages/overloaded.hpp"

namespace greenroom {
namespace {

constexpr Oid any_type = 0;
constexpr Oid bytea_type = 17;
constexpr Oid bigint_type = 20;
constexpr int text_form = 0;
constexpr int binary_form = 1;

}  // namespace

postgres_rows::postgres_rows(pg_result* result) : result_{result, PQclear} {}

int postgres_rows::size() const {
  return PQntuples(result_.get());
}

int postgres_rows::columns() const {
  return PQnfields(result_.get());
}

unsigned postgres_rows::type(int column) const {
  return PQftype(result_.get(), column);
}

bool postgres_rows::is_null(int row, int column) const {
  return PQgetisnull(result_.get(), row, column) == 1;
}

std::uint64_t postgres_rows::number(int row, int column) const {
  std::uint64_t value = 0;
  for (const char byte : bytes(row, column)) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

std::string_view postgres_rows::bytes(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column),
          static_cast<std::size_t>(PQgetlength(result_.get(), row, column))};
}

postgres_connection::postgres_connection(postgres_settings settings, std::string name)
    : settings_{std::move(settings)}, name_{std::move(name)} {
  std::random_device entropy;
  label_ = fmt::format("/* greenroom {:08x}{:08x} */ ", entropy(), entropy());
}

void postgres_connection::fail(std::string_view cause) {
  const std::string one_line = absl::StrJoin(
      absl::StrSplit(std::string{cause}, absl::ByAnyChar(" \t\n"), absl::SkipEmpty{}), " ");
  // The server may have become a standby, or may still be at work on the statement.
  link_.reset();
  throw journal_error{fmt::format("{}: {}", name_, one_line)};
}

void postgres_connection::connect() {
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : settings_) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  values.push_back(nullptr);
  // Only the call that blocks goes on to the next host when one hangs.
  link_.reset(PQconnectdbParams(keywords.data(), values.data(), 0), PQfinish);
  if (PQstatus(link_.get()) != CONNECTION_OK || PQsetnonblocking(link_.get(), 1) != 0)
    fail(PQerrorMessage(link_.get()));
  PQsetNoticeProcessor(
      link_.get(), [](void*, const char*) {}, nullptr);
}

void postgres_connection::send(const std::string& sql, const std::vector<parameter>& values) {
  std::deque<std::string> numerals;
  std::vector<Oid> types;
  std::vector<const char*> starts;
  std::vector<int> lengths;
  std::vector<int> forms;
  const auto add = [&](std::string_view bytes, Oid type, int form) {
    types.push_back(type);
    forms.push_back(form);
    starts.push_back(bytes.empty() ? "" : bytes.data());  // A null pointer would be SQL's NULL.
    lengths.push_back(static_cast<int>(bytes.size()));
  };
  const overloaded add_value{[&](std::uint64_t number) {
                               add(numerals.emplace_back(std::to_string(number)), bigint_type,
                                   text_form);
                             },
                             [&](std::string_view bytes) { add(bytes, bytea_type, binary_form); },
                             [&](const literal& spelt) { add(spelt.text, any_type, text_form); }};
  for (const parameter& value : values) std::visit(add_value, value);
  if (PQsendQueryParams(link_.get(), sql.c_str(), static_cast<int>(values.size()), types.data(),
                        starts.data(), lengths.data(), forms.data(), binary_form) == 0) {
    fail(PQerrorMessage(link_.get()));
  }
}

void postgres_connection::await_result(deadline by) {
  for (;;) {
    const int unsent = PQflush(link_.get());
    if (unsent < 0) fail(PQerrorMessage(link_.get()));
    if (unsent == 0 && PQisBusy(link_.get()) == 0) return;
    const auto left = std::chrono::ceil<duration>(by - std::chrono::steady_clock::now());
    pollfd socket{.fd = PQsocket(link_.get()),
                  .events = static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN)};
    if (poll(&socket, 1, static_cast<int>(std::max(left, 0ms).count())) == 0) {
      fail("timed out; the server hangs, is overloaded, or waits for a synchronous standby");
    }
    if (PQconsumeInput(link_.get()) == 0) fail(PQerrorMessage(link_.get()));
  }
}

postgres_rows postgres_connection::run(const std::string& sql, const std::vector<parameter>& values,
                                       duration patience) {
  if (!link_) connect();
  const deadline by = std::chrono::steady_clock::now() + patience;
  if (has_given_up_) {
    // One that waits for its client was cut off on the way, and may wait for hours.
    const postgres_rows earlier = exchange(
        "SELECT FROM pg_stat_activity WHERE state = 'active' AND starts_with(query, $1) "
        "AND wait_event_type IS DISTINCT FROM 'Client'",
        {literal{label_}}, by);
    if (earlier.size() > 0) {
      throw journal_error{name_ +
                          ": a statement that timed out still waits for a lock, the disk or a "
                          "synchronous standby"};
    }
  }
  has_given_up_ = true;
  postgres_rows rows = exchange(label_ + sql, values, by);
  has_given_up_ = false;
  return rows;
}

postgres_rows postgres_connection::exchange(const std::string& sql,
                                            const std::vector<parameter>& values, deadline by) {
  send(sql, values);
  // The commit follows the rows, and can fail too.
  std::optional<postgres_rows> rows;
  for (;;) {
    await_result(by);
    const postgres_rows next{PQgetResult(link_.get())};
    if (!next.result_) return rows.value();
    const ExecStatusType status = PQresultStatus(next.result_.get());
    if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK) {
      const char* cause = PQresultErrorField(next.result_.get(), PG_DIAG_MESSAGE_PRIMARY);
      fail(cause != nullptr ? cause : PQerrorMessage(link_.get()));
    }
    rows = next;
  }
}

}  // namespace greenroom
