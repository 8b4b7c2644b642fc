#include "node/journal/etcd_client.hpp"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

namespace greenroom {
namespace {

// A paused member hangs a call for good, so the timeout starts short. It grows only while no member
// answers in time, which lets a slow cluster through.
constexpr duration shortest_timeout = 300ms;
constexpr duration longest_timeout = 2400ms;
constexpr duration login_allowance = 1s;  // etcd hashes the password with bcrypt.

constexpr int http_ok = 200;
constexpr int http_unauthorized = 401;
constexpr std::size_t longest_quoted_reply = 200;

/// A member's answer that is not a result.
class etcd_refusal : public std::runtime_error {
public:
  etcd_refusal(const std::string& message, int status)
      : runtime_error{message},
        wants_login{status == http_unauthorized ||
                    absl::StrContains(message, "revision of auth store is old") ||
                    absl::StrContains(message, "user name is empty") ||
                    absl::StrContains(message, "permission denied")} {}

  bool wants_login;
};

/// What etcd said, with the way out where its own words do not give one.
std::string cause_of(const http_reply& reply, const nlohmann::json& body) {
  if (!body.contains("message")) {
    return fmt::format(
        "HTTP {} \"{}\"", reply.status,
        std::string{absl::StripAsciiWhitespace(reply.body)}.substr(0, longest_quoted_reply));
  }
  std::string message = body["message"];
  if (absl::StrContains(message, "space exceeded")) message += " (the journal is full)";
  if (absl::StrContains(message, "user name is empty")) message += " (give a user and a password)";
  return message;
}

}  // namespace

etcd_client::etcd_client(std::vector<std::string> members, journal_options options)
    : members_{std::move(members)},
      options_{std::move(options)},
      http_{options_.tls},
      timeout_{shortest_timeout} {}

nlohmann::json etcd_client::call(std::string_view method, const nlohmann::json& request,
                                 duration allowance) {
  const std::string body = request.dump();
  std::vector<std::string> causes;
  bool timed_out = false;
  while (causes.size() < members_.size()) {
    repeated_ = !causes.empty();
    const auto start = std::chrono::steady_clock::now();
    const auto taken = [&] { return std::chrono::steady_clock::now() - start; };
    try {
      nlohmann::json reply = call_as_user(method, body, timeout_ + allowance);
      if (taken() < shortest_timeout / 2) timeout_ = shortest_timeout;
      return reply;
    } catch (const std::runtime_error& error) {
      causes.push_back(fmt::format("{}: {}", members_[current_], error.what()));
    }
    timed_out = timed_out || taken() >= timeout_;
    current_ = (current_ + 1) % members_.size();
  }
  if (timed_out) timeout_ = std::min(2 * timeout_, longest_timeout);
  fail(fmt::to_string(fmt::join(causes, "; ")));
}

nlohmann::json etcd_client::call_as_user(std::string_view method, const std::string& body,
                                         duration timeout) {
  if (options_.user.empty()) return post(method, body, timeout);
  if (has_logged_in_) {
    try {
      return post(method, body, timeout);
    } catch (const etcd_refusal& refusal) {
      if (!refusal.wants_login) throw;
    }
  }
  log_in(timeout + login_allowance);
  return post(method, body, timeout);
}

void etcd_client::log_in(duration timeout) {
  token_.clear();
  has_logged_in_ = false;
  const nlohmann::json login{{"name", options_.user}, {"password", options_.password}};
  try {
    token_ = post("auth/authenticate", login.dump(), timeout).value("token", "");
  } catch (const etcd_refusal& refusal) {
    // So nodes can be given their password first, and etcd be told to ask for it afterwards.
    if (!absl::StrContains(refusal.what(), "authentication is not enabled")) throw;
  }
  has_logged_in_ = true;
}

void etcd_client::call_every_member(std::string_view method, duration timeout) {
  for (std::size_t turn = 0; turn < members_.size(); ++turn) {
    try {
      call_as_user(method, "{}", timeout);
    } catch (const std::runtime_error& error) {
      spdlog::warn("etcd's {} failed at {}: {}", method, members_[current_], error.what());
    }
    current_ = (current_ + 1) % members_.size();
  }
}

std::optional<double> etcd_client::metric(const std::string& name) {
  std::string page;
  try {
    page = http_.send({.url = members_[current_] + "/metrics", .timeout = longest_timeout}).body;
  } catch (const http_error& error) {
    fail(fmt::format("{}: {}", members_[current_], error.what()));
  }
  for (absl::string_view line : absl::StrSplit(page, '\n')) {
    double value = 0;
    if (absl::ConsumePrefix(&line, name + ' ') && absl::SimpleAtod(line, &value)) return value;
  }
  return std::nullopt;
}

nlohmann::json etcd_client::post(std::string_view method, const std::string& body,
                                 duration timeout) {
  http_call call{.method = "POST",
                 .url = fmt::format("{}/v3/{}", members_[current_], method),
                 .body = body,
                 // A member without a leader then refuses, rather than wait for an election.
                 .headers = {"Grpc-Metadata-Hasleader: true"},
                 .timeout = timeout};
  if (!token_.empty()) call.headers.push_back("Authorization: " + token_);
  const http_reply reply = http_.send(std::move(call));
  nlohmann::json parsed = nlohmann::json::parse(reply.body, nullptr, false);
  // etcd 3.4 sends no header with its replies about maintenance.
  const bool is_etcds =
      parsed.contains("header") || (method.starts_with("maintenance/") && parsed.is_object());
  if (reply.status == http_ok && is_etcds) {
    return parsed;
  }
  const std::string cause = cause_of(reply, parsed);
  // Nothing here reads history, so this answers a compaction that has been done already.
  if (absl::StrContains(cause, "revision has been compacted")) return nlohmann::json::object();
  throw etcd_refusal{cause, reply.status};
}

void etcd_client::fail(std::string_view cause) const {
  throw journal_error{fmt::format("journal {}: {}", options_.url, cause)};
}

}  // namespace greenroom
