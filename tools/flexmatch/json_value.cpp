#include "tools/flexmatch/json_value.hpp"

#include <algorithm>
#include <cmath>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include "node/config/printed_keys.hpp"
#include "node/system/input_error.hpp"

namespace greenroom::flexmatch {

struct json_builder {
  /// A rule set is five deep.
  static constexpr int deepest = 8;
  /// A path shows no more of a key than this.
  static constexpr std::size_t longest_shown_key = 40;

  std::string_view source_name;

  [[nodiscard]] json_value build(const rapidjson::Value& given, const std::string& path,
                                 int depth) const {
    json_value built;
    built.place_ =
        path.empty() ? std::string{source_name} : fmt::format("{}: {}", source_name, path);
    if (depth > deepest) built.reject("is nested deeper than anything in a rule set");
    if (given.IsString()) {
      built.kind_ = json_value::kind::text;
      built.text_.assign(given.GetString(), given.GetStringLength());
    } else if (given.IsArray()) {
      built.kind_ = json_value::kind::list;
      for (const rapidjson::Value& item : given.GetArray()) {
        built.children_.push_back(
            build(item, fmt::format("{}[{}]", path, built.children_.size()), depth + 1));
      }
    } else if (given.IsObject()) {
      built.kind_ = json_value::kind::object;
      for (auto entry = given.MemberBegin(); entry != given.MemberEnd(); ++entry) {
        std::string key{entry->name.GetString(), entry->name.GetStringLength()};
        const std::string shown = key.size() > longest_shown_key ? "(a long key)" : toml_key(key);
        built.children_.push_back(
            build(entry->value, path.empty() ? shown : path + '.' += shown, depth + 1));
        built.children_.back().key_ = std::move(key);
      }
    } else if (given.IsBool()) {
      built.kind_ = json_value::kind::flag;
    }
    return built;
  }
};

json_value json_value::parse(std::string_view text, std::string_view source_name) {
  constexpr unsigned leniency =
      rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag |
      rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseIterativeFlag |
      rapidjson::kParseValidateEncodingFlag;
  rapidjson::MemoryStream bytes{text.data(), text.size()};
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> decoded{bytes};
  rapidjson::Document document;
  if (document.ParseStream<leniency, rapidjson::AutoUTF<unsigned>>(decoded).HasParseError()) {
    throw input_error{
        fmt::format("{}, line {}: this is not JSON. {}", source_name,
                    1 + std::ranges::count(text.substr(0, document.GetErrorOffset()), '\n'),
                    rapidjson::GetParseError_En(document.GetParseError()))};
  }
  return json_builder{source_name}.build(document, "", 0);
}

const std::string& json_value::text() const {
  if (kind_ != kind::text) reject("must be a string or a number");
  return text_;
}

bool json_value::is_number() const {
  double value = 0;
  return kind_ == kind::text && absl::SimpleAtod(text_, &value) && std::isfinite(value);
}

double json_value::number(double lowest, double highest) const {
  double value = 0;
  if (!is_number() || !absl::SimpleAtod(text_, &value) || value < lowest || value > highest) {
    reject(fmt::format("must be a number from {} to {}", lowest, highest));
  }
  return value;
}

int json_value::whole(int lowest, int highest) const {
  const double value = number(lowest, highest);
  if (value != std::floor(value)) reject("must be a whole number");
  return static_cast<int>(value);
}

std::size_t json_value::one_of(const std::vector<std::string_view>& words) const {
  const auto found = std::ranges::find_if(words, [&](std::string_view word) {
    return absl::EqualsIgnoreCase(std::string{word}, text_);
  });
  if (found == words.end()) reject(fmt::format("must be \"{}\"", fmt::join(words, "\" or \"")));
  return static_cast<std::size_t>(found - words.begin());
}

std::vector<const json_value*> json_value::items() const {
  if (!is_list()) return {this};
  std::vector<const json_value*> all;
  all.reserve(children_.size());
  for (const json_value& item : children_) all.push_back(&item);
  return all;
}

const std::vector<json_value>& json_value::entries() const {
  if (kind_ != kind::object) reject("must be an object, in { }");
  return children_;
}

const json_value* json_value::find(std::string_view key) const {
  known_keys_.insert(key);
  const json_value* found = nullptr;
  for (const json_value& entry : entries()) {
    if (!absl::EqualsIgnoreCase(entry.key_, std::string{key})) continue;
    if (found != nullptr) entry.reject("is given twice");
    found = &entry;
  }
  return found == nullptr || found->kind_ == kind::null ? nullptr : found;
}

const json_value& json_value::require(std::string_view key) const {
  const json_value* found = find(key);
  if (found == nullptr) reject(fmt::format("needs the key {}", key));
  return *found;
}

void json_value::reject_unknown_keys() const {
  for (const json_value& entry : entries()) {
    const auto is_it = [&](std::string_view known) {
      return absl::EqualsIgnoreCase(entry.key_, std::string{known});
    };
    if (entry.kind_ == kind::null || std::ranges::any_of(known_keys_, is_it)) continue;
    entry.reject(fmt::format("unknown key; the keys here are {}", fmt::join(known_keys_, ", ")));
  }
}

void json_value::reject(std::string_view problem) const {
  throw input_error{fmt::format("{}: {}", place_, problem)};
}

}  // namespace greenroom::flexmatch
