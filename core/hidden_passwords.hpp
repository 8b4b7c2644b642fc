#pragma once

// An allocator's URL may hold a credential. Rules are shown with `***` in its place, and can be
// applied again in that form.

#include <optional>
#include <string>

#include "messages/rules.hpp"

namespace greenroom {

/// Hides the password, or a user's name that stands alone, and the value of any query parameter
/// with a name such as `token` or `api_key`.
[[nodiscard]] std::string with_passwords_hidden(const std::string& url);
[[nodiscard]] rulebook with_passwords_hidden(rulebook rules);

/// Gives each URL that has something hidden the credentials of the one in `known` that is shown the
/// same, so they never go to another address. Returns a sentence about the first that it cannot.
[[nodiscard]] std::optional<std::string> fill_in_passwords(rulebook& rules, const rulebook& known);

}  // namespace greenroom
