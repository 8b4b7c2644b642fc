#pragma once

#include <string>

namespace greenroom {

/// Points spdlog's default logger at standard error. Each entry is one line, whatever a client's
/// text in it holds. In JSON it has `time`, `level`, `node` and `message`.
void start_logging(const std::string& level, bool as_json, const std::string& node_name);

}  // namespace greenroom
