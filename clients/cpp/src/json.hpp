#pragma once

#include <string>
#include <string_view>

#include <msgpack.hpp>

#include <greenroom/objects.hpp>

namespace greenroom::client {

/// Adds the value to `bytes` as msgpack. Throws `std::invalid_argument`, which names `what`.
void pack_json(std::string& bytes, std::string_view text, std::string_view what);

/// Writes what JSON lacks as a node does: bytes in base64, an extension as `{"ext", "data"}`, and a
/// number that is a key as a string.
[[nodiscard]] std::string to_json(const msgpack::object& value);

/// The error in the body of a node's HTTP reply. Nothing if it holds none.
[[nodiscard]] std::optional<error> error_in_json(std::string_view body);

}  // namespace greenroom::client
