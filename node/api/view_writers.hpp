#pragma once

#include "actors/ports/clients.hpp"
#include "node/api/writer.hpp"

namespace greenroom {

/// Adds a match's fields to an object, which the caller may add more to.
///
///     std::string packed;
///     writer out{packed};
///     record_writer line{out};
///     line.add("time", 4.2);
///     add_fields(line, match);
///     file << to_json(packed);
void add_fields(record_writer& out, const match_view& match);
void add_fields(record_writer& out, const health_view& health);

/// Writes the body of a reply or a push.
void write_view(writer& out, const client_view& view);

}  // namespace greenroom
