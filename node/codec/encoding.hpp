#pragma once

// Clients speak JSON or msgpack. Everything is read and written as msgpack, and JSON is converted
// here, at the edge.

#include <cstdint>
#include <string>
#include <string_view>

#include <msgpack.hpp>

namespace greenroom {

enum class encoding : std::uint8_t { json, msgpack };

/// Parses values one after another, reusing its memory.
class document_parser {
public:
  /// The one value that `bytes` hold, valid until the next call and while the bytes live. Throws
  /// `request_error` if they are malformed, or past the limits on depth and entries.
  [[nodiscard]] msgpack::object parse(std::string_view bytes, encoding spoken);

private:
  std::string converted_;
  msgpack::zone zone_;
};

/// The JSON form of one msgpack value, on one line. JSON lacks three things: bytes become base64,
/// an extension becomes `{"ext": type, "data": base64}`, and a number as a key becomes a string.
[[nodiscard]] std::string to_json(std::string_view packed);

/// Quotes text for JSON, with U+FFFD in place of whatever is not UTF-8.
[[nodiscard]] std::string json_string(std::string_view text);

[[nodiscard]] bool is_utf8(std::string_view text);

}  // namespace greenroom
