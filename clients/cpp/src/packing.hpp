#pragma once

#include <string>
#include <string_view>

#include <msgpack.hpp>

#include <greenroom/objects.hpp>

namespace greenroom::client {

/// Adds one msgpack object of up to fifteen fields to a string, counting them as they come.
class object_packer {
public:
  explicit object_packer(std::string& bytes) : bytes_{bytes}, header_{bytes.size()} {
    bytes_ += empty_object;
  }

  /// To be followed by one value.
  std::string& key(std::string_view name) {
    ++bytes_[header_];
    value(name);
    return bytes_;
  }

  template <class Value>
  object_packer& add(std::string_view name, const Value& given) {
    key(name);
    value(given);
    return *this;
  }

  template <class Value>
  object_packer& add_unless_empty(std::string_view name, const Value& given) {
    return given.empty() ? *this : add(name, given);
  }

  template <class Value>
  object_packer& add_if_given(std::string_view name, const std::optional<Value>& given) {
    return given ? add(name, *given) : *this;
  }

  /// Throws `std::invalid_argument` if it is not JSON.
  object_packer& add_json(std::string_view name, const std::optional<std::string>& json);

  /// For msgpack's packer.
  void write(const char* data, std::size_t size) { bytes_.append(data, size); }

private:
  static constexpr char empty_object = '\x80';

  msgpack::packer<object_packer> out() { return msgpack::packer<object_packer>{*this}; }

  template <class Value>
  void value(const Value& plain) {
    out().pack(plain);
  }

  template <class... Kinds>
  void value(const std::variant<Kinds...>& held) {
    std::visit([this](const auto& kind) { this->value(kind); }, held);
  }

  template <class Item>
  void value(const std::vector<Item>& items) {
    out().pack_array(static_cast<std::uint32_t>(items.size()));
    for (const Item& item : items) value(item);
  }

  template <class Item>
  void value(const std::map<std::string, Item>& entries) {
    out().pack_map(static_cast<std::uint32_t>(entries.size()));
    for (const auto& [name, item] : entries) {
      value(name);
      value(item);
    }
  }

  void value(const player& one);
  void value(duration span) { value(std::chrono::duration<double>{span}.count()); }

  std::string& bytes_;
  std::size_t header_;
};

/// Adds the request to `bytes`, under this id. Throws `std::invalid_argument` for bad `data`.
void pack_request(std::string& bytes, const ticket_request& request, std::string_view id);

}  // namespace greenroom::client
