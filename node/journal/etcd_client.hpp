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

  /// Whether the last call went to more than one member.
  [[nodiscard]] bool repeated() const { return repeated_; }

  [[noreturn]] void fail(std::string_view cause) const;

private:
  nlohmann::json call_as_user(std::string_view method, const std::string& body, duration timeout);
  nlohmann::json post(std::string_view method, const std::string& body, duration timeout);

  std::vector<std::string> members_;
  journal_options options_;
  http_client http_;
  std::size_t current_ = 0;
  std::string token_;
  duration timeout_;
  bool repeated_ = false;
};

}  // namespace greenroom
