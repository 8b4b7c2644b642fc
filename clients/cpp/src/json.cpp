#include "json.hpp"

#include <stdexcept>

#include <openssl/evp.h>
#include <nlohmann/json.hpp>

namespace greenroom::client {
namespace {

/// Deeper than a node allows, yet no danger to the stack.
constexpr int deepest_json = 64;

std::string in_base64(const char* bytes, std::size_t size) {
  std::string text((size + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes), static_cast<int>(size));
  return text;
}

nlohmann::json as_json(const msgpack::object& value) {
  switch (value.type) {
    case msgpack::type::BOOLEAN:
      return value.via.boolean;
    case msgpack::type::POSITIVE_INTEGER:
      return value.via.u64;
    case msgpack::type::NEGATIVE_INTEGER:
      return value.via.i64;
    case msgpack::type::FLOAT32:
    case msgpack::type::FLOAT64:
      return value.via.f64;
    case msgpack::type::STR:
      return std::string{value.via.str.ptr, value.via.str.size};
    case msgpack::type::BIN:
      return in_base64(value.via.bin.ptr, value.via.bin.size);
    case msgpack::type::EXT:
      return {{"ext", value.via.ext.type()},
              {"data", in_base64(value.via.ext.data(), value.via.ext.size)}};
    case msgpack::type::ARRAY: {
      auto items = nlohmann::json::array();
      for (const msgpack::object& item : value.via.array) items.push_back(as_json(item));
      return items;
    }
    case msgpack::type::MAP: {
      auto entries = nlohmann::json::object();
      for (const auto& [key, item] : value.via.map) {
        entries[key.type == msgpack::type::STR ? key.as<std::string>() : to_json(key)] =
            as_json(item);
      }
      return entries;
    }
    default:
      return nullptr;
  }
}

}  // namespace

void pack_json(std::string& bytes, std::string_view text, std::string_view what) {
  const auto limit_depth = [what](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (depth > deepest_json) throw std::invalid_argument{std::string{what} + " is too deep"};
    return true;
  };
  try {
    nlohmann::json::to_msgpack(nlohmann::json::parse(text, limit_depth), bytes);
  } catch (const nlohmann::json::exception& failure) {
    throw std::invalid_argument{std::string{what} + " is not JSON: " + failure.what()};
  }
}

std::string to_json(const msgpack::object& value) {
  return as_json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<error> error_in_json(std::string_view body) {
  auto parsed = nlohmann::json::parse(body, nullptr, false);
  if (!parsed.is_object() || !parsed["error"].is_string() || !parsed["message"].is_string()) {
    return std::nullopt;
  }
  return error{parsed["error"].get<std::string>(), parsed["message"].get<std::string>()};
}

}  // namespace greenroom::client
