#include "node/codec/encoding.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <boost/locale/utf.hpp>
#include <nlohmann/json.hpp>

#include "messages/codec.hpp"
#include "node/codec/limits.hpp"
#include "node/codec/request_error.hpp"
#include "node/codec/writer.hpp"

namespace greenroom {
namespace {

request_error too_deep() {
  return {errors::too_large, fmt::format("values may be nested at most {} deep", limits::depth)};
}

request_error too_many_entries() {
  return {errors::too_large,
          fmt::format("a list or an object may have at most {} entries", limits::entries)};
}

/// Writes msgpack as nlohmann's parser reports JSON, without building a tree.
class json_to_msgpack {
public:
  explicit json_to_msgpack(std::string& packed) : out_{packed} {}

  bool null() { return add(nullptr); }
  bool boolean(bool flag) { return add(flag); }
  bool number_integer(std::int64_t number) { return add(number); }
  bool number_unsigned(std::uint64_t number) { return add(number); }
  bool number_float(double number, const std::string&) { return add(exact_float{number}); }
  bool string(const std::string& text) { return add(text); }
  bool binary(const nlohmann::json::binary_t&) { return false; }
  bool start_object(std::size_t) { return open(); }
  bool start_array(std::size_t) { return open(); }
  bool end_object() { return close(map32); }
  bool end_array() { return close(array32); }

  bool key(const std::string& name) {
    out_.value(name);
    return true;
  }

  bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception& error) {
    // The library's message starts with its own code, and ends with input of any length or bytes.
    constexpr std::size_t longest = 200;
    std::string_view why = error.what();
    why.remove_prefix(why.find(' ') + 1);
    why = why.substr(0, std::min(why.find("; last read"), longest));
    throw request_error{errors::invalid_request, fmt::format("malformed JSON: {}", why)};
  }

private:
  // A container's size is known only at its end, so each gets the widest header.
  static constexpr char array32 = '\xdd';
  static constexpr char map32 = '\xdf';
  static constexpr std::size_t header_size = 5;

  struct container {
    std::size_t header = 0;
    std::uint32_t entries = 0;
  };

  void count_entry() {
    if (!open_.empty() && ++open_.back().entries > limits::entries) throw too_many_entries();
  }

  template <class Value>
  bool add(const Value& value) {
    count_entry();
    out_.value(value);
    return true;
  }

  bool open() {
    count_entry();
    if (open_.size() == limits::depth) throw too_deep();
    open_.push_back({.header = out_.bytes().size()});
    out_.bytes().append(header_size, '\0');
    return true;
  }

  bool close(char kind) {
    char* header = &out_.bytes()[open_.back().header];
    header[0] = kind;
    _msgpack_store32(header + 1, open_.back().entries);
    open_.pop_back();
    return true;
  }

  writer out_;
  std::vector<container> open_;
};

/// Writes JSON as msgpack's parser reports values.
class msgpack_to_json : public msgpack::null_visitor {
public:
  explicit msgpack_to_json(std::string& json) : json_{json} {}

  bool visit_nil() { return put("null"); }
  bool visit_boolean(bool flag) { return put(flag ? "true" : "false"); }
  bool visit_positive_integer(std::uint64_t number) { return put_integer(number); }
  bool visit_negative_integer(std::int64_t number) { return put_integer(number); }
  bool visit_float32(float number) { return visit_float64(number); }

  bool visit_float64(double number) {
    const std::string digits = fmt::to_string(number);
    return put(digits) && put(digits.find_first_of(".e") == std::string::npos ? ".0" : "");
  }

  bool visit_str(const char* data, std::uint32_t size) {
    const std::string_view text{data, size};
    const bool plain = std::ranges::all_of(
        text, [](char each) { return each >= ' ' && each <= '~' && each != '"' && each != '\\'; });
    return plain ? put("\"") && put(text) && put("\"") : put(json_string(text));
  }

  bool visit_bin(const char* data, std::uint32_t size) {
    return put(json_string(absl::Base64Escape({data, size})));
  }

  bool visit_ext(const char* data, std::uint32_t size) {
    return put(fmt::format(R"({{"ext":{},"data":)", static_cast<std::int8_t>(data[0]))) &&
           visit_bin(data + 1, size - 1) && put("}");
  }

  bool start_array(std::uint32_t) { return put("["); }
  bool end_array_item() { return put(","); }
  bool end_array() { return end_with("]"); }
  bool start_map(std::uint32_t) { return put("{"); }
  bool start_map_key() { return in_key_ = true; }
  bool end_map_value() { return put(","); }
  bool end_map() { return end_with("}"); }

  bool end_map_key() {
    in_key_ = false;
    return put(":");
  }

private:
  bool put(std::string_view text) {
    json_ += text;
    return true;
  }

  template <class Integer>
  bool put_integer(Integer number) {
    const fmt::format_int digits{number};
    return in_key_ ? visit_str(digits.data(), digits.size()) : put({digits.data(), digits.size()});
  }

  bool end_with(std::string_view bracket) {
    if (json_.back() == ',') json_.pop_back();
    return put(bracket);
  }

  std::string& json_;
  bool in_key_ = false;
};

}  // namespace

msgpack::object document_parser::parse(std::string_view bytes, encoding spoken) {
  if (spoken == encoding::json) {
    converted_.clear();
    json_to_msgpack converter{converted_};
    nlohmann::json::sax_parse(bytes, &converter);
    bytes = converted_;
  }

  zone_.clear();
  const std::size_t size = bytes.size();
  const auto point_into_bytes = [](msgpack::type::object_type, std::size_t, void*) { return true; };
  const msgpack::unpack_limit limit{limits::entries, limits::entries, size, size, size,
                                    limits::depth};
  try {
    std::size_t used = 0;
    const msgpack::object value =
        msgpack::unpack(zone_, bytes.data(), size, used, point_into_bytes, nullptr, limit);
    if (used != size) throw msgpack::parse_error{"there are bytes after the value"};
    return value;
  } catch (const msgpack::depth_size_overflow&) {
    throw too_deep();
  } catch (const msgpack::size_overflow&) {
    throw too_many_entries();
  } catch (const msgpack::unpack_error& error) {
    throw request_error{errors::invalid_request,
                        fmt::format("malformed msgpack: {}", error.what())};
  }
}

std::string to_json(std::string_view packed) {
  std::string json;
  json.reserve(2 * packed.size());
  msgpack_to_json converter{json};
  msgpack::parse(packed.data(), packed.size(), converter);
  return json;
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (auto next = text.begin(); next != text.end();) {
    const utf::code_point decoded = utf::utf_traits<char>::decode(next, text.end());
    if (decoded == utf::illegal || decoded == utf::incomplete) return false;
  }
  return true;
}

}  // namespace greenroom
