#pragma once

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "messages/ticket.hpp"
#include "messages/time.hpp"

namespace greenroom {

inline constexpr std::size_t longest_setting_name = 64;

/// Text as a TOML string on one line.
[[nodiscard]] std::string toml_string(std::string_view text);

/// One value of a TOML file, which knows where it stands. A function that is asked for what the
/// value is not throws `input_error`, with the file, the line and the key.
class setting {
public:
  /// The top-level table. `source_name` is for messages.
  [[nodiscard]] static setting parse(std::string_view toml, std::string_view source_name);

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] bool is_table() const { return std::holds_alternative<table_tag>(value_); }
  [[nodiscard]] bool is_list() const { return std::holds_alternative<list_tag>(value_); }
  [[nodiscard]] bool is_flag() const { return std::holds_alternative<bool>(value_); }

  [[nodiscard]] bool is_number() const { return std::holds_alternative<double>(value_); }

  [[nodiscard]] bool is_turned_off() const { return is_flag() && !flag(); }

  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number(double lowest, double highest) const;
  [[nodiscard]] std::uint64_t whole(std::uint64_t lowest, std::uint64_t highest) const;
  /// A number of players, up to the most that a match holds.
  [[nodiscard]] std::uint16_t players(std::uint16_t lowest) const;
  /// A string that is neither empty nor long.
  [[nodiscard]] std::string name() const;
  /// A string that may be as long as a URL or a path. No message repeats it.
  [[nodiscard]] std::string text() const;
  /// A list of different names, or one name.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] scalar any_scalar() const;
  /// Such as "500ms", "10s" or "1h30m".
  [[nodiscard]] duration span(duration shortest = 0ms) const;
  /// The same for the key, in a table whose keys are times.
  [[nodiscard]] duration key_as_span() const;
  /// The place of the value among `words`, in any letter case.
  [[nodiscard]] std::size_t one_of(const std::vector<std::string>& words) const;
  [[nodiscard]] const std::vector<setting>& list() const;

  /// A table's values, in the order of the file, where the user chooses the keys.
  [[nodiscard]] const std::vector<setting>& entries() const;
  /// A table's value, or null. Asking for a key makes it a known one.
  [[nodiscard]] const setting* find(std::string_view key) const;
  [[nodiscard]] const setting& require(std::string_view key) const;
  /// Rejects the first key of a table that nobody has asked for.
  void reject_unknown_keys() const;

  [[noreturn]] void reject(std::string_view problem) const;

private:
  friend class setting_builder;
  [[nodiscard]] duration span_in(const std::string* text, duration shortest) const;

  struct other_tag {};
  struct table_tag {};
  struct list_tag {};

  std::string place_;  ///< File, line and the whole key.
  std::string key_;
  std::variant<other_tag, table_tag, list_tag, bool, double, std::string> value_;
  std::vector<setting> children_;
  mutable std::set<std::string, std::less<>> known_keys_;
};

}  // namespace greenroom
