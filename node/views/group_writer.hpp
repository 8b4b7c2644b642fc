// Halls and parties as a reader may see them. A player who is not a member, having just left, is
// shown one as if it had ended.
#pragma once

#include "messages/views.hpp"
#include "node/codec/writer.hpp"
#include "node/views/viewer.hpp"

namespace greenroom {

void add_fields(record_writer& out, const hall_view& hall, const viewer& reader);
/// A member's rating, pings and attributes are shown only to that member, and to backends.
void add_fields(record_writer& out, const party_view& party, const viewer& reader);

}  // namespace greenroom
