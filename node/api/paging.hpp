// What the operations that give pages have in common. Each throws `request_error`.
#pragma once

#include <optional>

#include <fmt/format.h>

#include "node/codec/field.hpp"
#include "node/codec/limits.hpp"

namespace greenroom {

/// A query's `name=`, with no value, counts as left out.
[[nodiscard]] inline std::optional<field> find_in_query(const record& fields,
                                                        std::string_view name) {
  std::optional<field> given = fields.find(name);
  const bool is_blank =
      given && given->raw().type == msgpack::type::STR && given->raw().via.str.size == 0;
  return is_blank ? std::nullopt : given;
}

/// Empty if it is left out.
[[nodiscard]] inline std::string query_text(const record& fields, std::string_view name) {
  const auto given = find_in_query(fields, name);
  return given ? std::string{given->text(limits::name_bytes)} : "";
}

inline void require_cursor(const record& fields, bool is_one) {
  if (!is_one) fields.need("cursor").refuse("must be the `next` of a reply");
}

inline void read_page_limit(const record& fields, std::uint32_t& limit) {
  const auto given = fields.find("limit");
  if (!given) return;
  limit = given->whole_number();
  if (limit == 0 || limit > limits::page_entries) {
    given->refuse(fmt::format("must be from 1 to {}", limits::page_entries));
  }
}

}  // namespace greenroom
