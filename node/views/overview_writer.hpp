#pragma once

#include "node/codec/writer.hpp"

namespace greenroom {

struct overview;

/// The body of GET /v1/overview. It has no share code, no token and none of the players' `data`.
void add_fields(record_writer& out, const overview& seen);

void add_history_report(record_writer& out, std::string_view key, const report_history& report);

}  // namespace greenroom
