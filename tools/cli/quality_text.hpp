#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace greenroom {

/// The body of GET /v1/quality as tables and warnings for a person. Queues in which nothing has
/// happened lately are left out. Each line ends in a newline.
[[nodiscard]] std::string quality_as_text(const nlohmann::json& quality);

/// The same from the totals.
[[nodiscard]] std::string total_quality_as_text(const nlohmann::json& quality);

}  // namespace greenroom
