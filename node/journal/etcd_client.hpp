#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "node/journal/open_journal.hpp"

namespace greenroom {

/// Calls the HTTP gateway of an etcd cluster. It stays with one member until that one fails.
class etcd_client {
public:
  /// Each member is a URL without a path.
  etcd_client(std::vector<std::string> members, journal_options options);

  /// Tries each member once, and throws `journal_error` with every member's cause if none answers.
  /// `allowance` is added to each try's timeout, for a call that is slow by nature.
  nlohmann::json call(std::string_view method, const nlohmann::json& request,
                      duration allowance = {});

  /// For a call that concerns one member's own files. A member that fails is passed over.
  void call_every_member(std::string_view method, duration timeout);

  /// One figure of the present member's /metrics. Empty if it does not give that.
  [[nodiscard]] std::optional<double> metric(const std::string& name);

  /// Whether the last call went to more than one member.
  [[nodiscard]] bool repeated() const { return repeated_; }

  [[noreturn]] void fail(std::string_view cause) const;

private:
  nlohmann::json call_as_user(std::string_view method, const std::string& body, duration timeout);
  void log_in(duration timeout);
  nlohmann::json post(std::string_view method, const std::string& body, duration timeout);

  std::vector<std::string> members_;
  journal_options options_;
  http_client http_;
  std::size_t current_ = 0;
  std::string token_;
  bool has_logged_in_ = false;  ///< It has no token if etcd then wanted no password.
  duration timeout_;
  bool repeated_ = false;
};

}  // namespace greenroom
