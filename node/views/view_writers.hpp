#pragma once

#include "actors/ports/clients.hpp"
#include "node/views/match_writer.hpp"

namespace greenroom {

void add_fields(record_writer& out, const health_view& health);

/// Writes the body of a reply or a push.
void write_view(writer& out, const client_view& view, const viewer& reader = {});

/// Adds `shortage`, if there is one.
void add_shortage(record_writer& out, const std::optional<server_shortage_view>& shortage);

}  // namespace greenroom
