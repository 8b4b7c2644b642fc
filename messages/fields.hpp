#pragma once

// How a type says what it stores and sends. `messages/codec.hpp` turns that into msgpack, and only
// the files that include it pay for compiling that.

#include <cstdint>
#include <type_traits>
#include <utility>

#include "messages/time.hpp"

/// Lists a record's fields, in their stored order. Fields, enumerators and alternatives are only
/// ever added at the end. A field that a released format lacks is wrapped in `since`, and a new
/// alternative has a `static constexpr format_number since_format`.
#define GREENROOM_FIELDS(...)             \
  template <class Visitor>                \
  void with_fields(Visitor visit) {       \
    visit(__VA_ARGS__);                   \
  }                                       \
  template <class Visitor>                \
  void with_fields(Visitor visit) const { \
    visit(__VA_ARGS__);                   \
  }

namespace greenroom {

/// Numbers the forms of batches, snapshots and link frames, and what the ledger does with them.
using format_number = std::uint16_t;

/// The newest format that this build knows. It reads every older one.
inline constexpr format_number format_version = 2;

/// The oldest format that it writes, and so can share a cluster in.
inline constexpr format_number oldest_shared_format = 2;

template <class Value>
struct added_field {
  format_number format = 0;
  Value& value;
  std::remove_const_t<Value> before;
};

/// Marks a field that `Format` added. Where it is absent it reads as `before`, which must mean what
/// the older formats did. While it holds that value it is not written, so older nodes can read it.
template <format_number Format, class Value>
[[nodiscard]] added_field<Value> since(Value& field, std::remove_const_t<Value> before = {}) {
  return {Format, field, std::move(before)};
}

/// Marks a field that is left out while it holds `usual`, unless a later one is written.
template <class Value>
[[nodiscard]] added_field<Value> if_unusual(Value& field, std::remove_const_t<Value> usual = {}) {
  return {1, field, std::move(usual)};
}

/// Keeps the place of a field that is no longer used. Whatever is stored there is ignored.
struct dropped_field {};

/// A record that took the place of a plain value in format 2. While it says no more than that value
/// did, it is stored as one.
template <class Record>
concept has_short_form = requires(const Record& record, typename Record::short_form plain) {
  Record::from_short_form(plain);
  record.shortened();
};

/// Says that `Value` travels as a simpler type: give it `wire`, `to_wire` and `from_wire`.
template <class Value>
struct wire_form;

}  // namespace greenroom
