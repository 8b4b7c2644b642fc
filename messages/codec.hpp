#pragma once

// The msgpack form of what crosses a link or goes into the journal.
//
// A record is an array of its fields, an enum is its number, and a variant is [index, value].
// Stored data must open in every later release, so fields, enumerators and alternatives are only
// ever added at the end. A reader gives missing fields their defaults.

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <absl/container/inlined_vector.h>
#include <msgpack.hpp>

#include "messages/time.hpp"

namespace greenroom {

/// Bytes that are not the record they should be.
class decode_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Most of what a packer writes is one byte, and `push_back` is inlined where `append` is not.
inline void append_packed(std::string& bytes, const char* data, std::size_t size) {
  if (size == 1) return bytes.push_back(*data);
  bytes.append(data, size);
}

/// Adds a value's msgpack form to `bytes`.
template <class Value>
void encode_to(std::string& bytes, const Value& value) {
  struct appender {
    std::string& target;
    void write(const char* data, std::size_t size) { append_packed(target, data, size); }
  } out{bytes};
  msgpack::pack(out, value);
}

template <class Value>
[[nodiscard]] std::string encode(const Value& value) {
  std::string bytes;
  encode_to(bytes, value);
  return bytes;
}

/// Parses the first value of `bytes` and drops it from them. Strings point into the bytes, and the
/// rest is valid until this thread's next call. A length that the bytes cannot hold is an error.
[[nodiscard]] msgpack::object parse_next(std::string_view& bytes);

/// Reads the first value of `bytes` and drops it from them. Throws `decode_error`.
template <class Value>
[[nodiscard]] Value decode_next(std::string_view& bytes) {
  Value value{};
  try {
    parse_next(bytes).convert(value);
  } catch (const msgpack::type_error&) {
    throw decode_error{"a field has the wrong type"};
  }
  return value;
}

template <class Value>
[[nodiscard]] Value decode(std::string_view bytes) {
  return decode_next<Value>(bytes);
}

/// Says that `Value` travels as a simpler type: give it `wire`, `to_wire` and `from_wire`.
template <class Value>
struct wire_form;

template <class Value>
concept has_wire_form = requires { typename wire_form<Value>::wire; };

template <class Enum>
  requires std::is_enum_v<Enum>
struct wire_form<Enum> {
  using wire = std::underlying_type_t<Enum>;
  static wire to_wire(Enum value) { return static_cast<wire>(value); }
  static Enum from_wire(wire number) { return static_cast<Enum>(number); }
};

template <>
struct wire_form<duration> {
  using wire = duration::rep;
  static wire to_wire(duration span) { return span.count(); }
  static duration from_wire(wire count) { return duration{count}; }
};

/// Lets one `std::visit` take a lambda for each alternative.
template <class... Handlers>
struct overloaded : Handlers... {
  using Handlers::operator()...;
};
template <class... Handlers>
overloaded(Handlers...) -> overloaded<Handlers...>;

}  // namespace greenroom

namespace msgpack {
MSGPACK_API_VERSION_NAMESPACE(MSGPACK_DEFAULT_API_NS) {
  namespace adaptor {

  template <class Value>
  struct pack<Value, std::enable_if_t<greenroom::has_wire_form<Value>>> {
    template <class Stream>
    packer<Stream>& operator()(packer<Stream>& out, const Value& value) const {
      return out.pack(greenroom::wire_form<Value>::to_wire(value));
    }
  };

  template <class Value>
  struct convert<Value, std::enable_if_t<greenroom::has_wire_form<Value>>> {
    const msgpack::object& operator()(const msgpack::object& in, Value& value) const {
      using form = greenroom::wire_form<Value>;
      typename form::wire wire{};
      in.convert(wire);
      value = form::from_wire(std::move(wire));
      return in;
    }
  };

  // Spelt out, because the library would take any time point for a date.
  template <>
  struct pack<greenroom::cluster_time> {
    template <class Stream>
    packer<Stream>& operator()(packer<Stream>& out, greenroom::cluster_time time) const {
      return out.pack(time.time_since_epoch());
    }
  };

  template <>
  struct as<greenroom::cluster_time> {
    greenroom::cluster_time operator()(const msgpack::object& in) const {
      return greenroom::cluster_time{in.as<greenroom::duration>()};
    }
  };

  template <>
  struct convert<greenroom::cluster_time> {
    const msgpack::object& operator()(const msgpack::object& in,
                                      greenroom::cluster_time& time) const {
      time = as<greenroom::cluster_time>{}(in);
      return in;
    }
  };

  template <class Item, std::size_t Inline>
  struct pack<absl::InlinedVector<Item, Inline>> {
    template <class Stream>
    packer<Stream>& operator()(packer<Stream>& out,
                               const absl::InlinedVector<Item, Inline>& items) const {
      out.pack_array(static_cast<std::uint32_t>(items.size()));
      for (const Item& item : items) out.pack(item);
      return out;
    }
  };

  template <class Item, std::size_t Inline>
  struct convert<absl::InlinedVector<Item, Inline>> {
    const msgpack::object& operator()(const msgpack::object& in,
                                      absl::InlinedVector<Item, Inline>& items) const {
      if (in.type != type::ARRAY) throw type_error{};
      items.resize(in.via.array.size);
      for (std::size_t i = 0; i < items.size(); ++i) in.via.array.ptr[i].convert(items[i]);
      return in;
    }
  };

  template <class... Kinds>
  struct pack<std::variant<Kinds...>> {
    template <class Stream>
    packer<Stream>& operator()(packer<Stream>& out, const std::variant<Kinds...>& value) const {
      out.pack_array(2).pack(value.index());
      std::visit([&](const auto& held) { out.pack(held); }, value);
      return out;
    }
  };

  template <class... Kinds>
  struct convert<std::variant<Kinds...>> {
    const msgpack::object& operator()(const msgpack::object& in,
                                      std::variant<Kinds...>& value) const {
      if (in.type != type::ARRAY || in.via.array.size != 2) throw type_error{};
      const auto wanted = in.via.array.ptr[0].as<std::size_t>();
      if (wanted >= sizeof...(Kinds)) throw type_error{};
      std::size_t index = 0;
      ((index++ == wanted ? void(in.via.array.ptr[1].convert(value.template emplace<Kinds>()))
                          : void()),
       ...);
      return in;
    }
  };

  }  // namespace adaptor
}
}  // namespace msgpack
