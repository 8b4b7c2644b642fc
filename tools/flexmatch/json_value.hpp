#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace greenroom::flexmatch {

/// One value of a JSON file as people save them: with comments, trailing commas, a byte order mark,
/// numbers in quotes, and keys in any letter case. A function that is asked for what the value is
/// not throws `input_error`, with the file and the path.
class json_value {
public:
  [[nodiscard]] static json_value parse(std::string_view text, std::string_view source_name);

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] bool is_list() const { return kind_ == kind::list; }

  /// A string, or a number as it is spelt.
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] double number(double lowest, double highest) const;
  [[nodiscard]] int whole(int lowest, int highest) const;
  /// The place of the value among `words`, in any letter case.
  [[nodiscard]] std::size_t one_of(const std::vector<std::string_view>& words) const;

  /// A list's items. Any other value is a list of one.
  [[nodiscard]] std::vector<const json_value*> items() const;
  [[nodiscard]] const std::vector<json_value>& entries() const;
  /// An object's value, or null if it is missing or `null`. Asking for a key makes it a known one.
  [[nodiscard]] const json_value* find(std::string_view key) const;
  [[nodiscard]] const json_value& require(std::string_view key) const;
  /// Rejects the first key of an object that nobody has asked for.
  void reject_unknown_keys() const;

  [[noreturn]] void reject(std::string_view problem) const;

private:
  friend struct json_builder;
  enum class kind : std::uint8_t { null, flag, text, list, object };

  kind kind_ = kind::null;
  std::string place_;  ///< The file and the path.
  std::string key_;
  std::string text_;
  std::vector<json_value> children_;
  mutable std::set<std::string_view> known_keys_;
};

}  // namespace greenroom::flexmatch
