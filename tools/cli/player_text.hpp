#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace greenroom {

/// Such as "40 s" or "3 days".
[[nodiscard]] std::string rounded_span(double seconds);

/// A reply of `GET /v1/players/{id}`, and then their `history` if it has been given one.
void print_player(const nlohmann::json& player);

}  // namespace greenroom
