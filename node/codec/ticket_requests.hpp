#pragma once

#include <msgpack.hpp>

#include "messages/ticket.hpp"
#include "node/codec/field.hpp"
#include "node/codec/writer.hpp"

namespace greenroom {

/// Checks a request's shape and size, but not whether any mode could serve it, or that it names
/// one. `other_fields` are the caller's to read, such as the time in a trace. Throws
/// `request_error`.
///
///     document_parser parser;
///     const msgpack::object line = parser.parse(text, encoding::json);
///     const ticket_request request = read_ticket_request(field{line}, {"time"});
///     const record fields{field{line}};
///     const double time = fields.need("time").number();
[[nodiscard]] ticket_request read_ticket_request(const field& whole,
                                                 record::names other_fields = {});

/// The same for a player's own request, which may leave out `players` or the player's `id`, and
/// has a lease unless it asks for none.
[[nodiscard]] ticket_request read_own_ticket_request(const field& whole, std::string_view player);

[[nodiscard]] std::map<std::string, double> read_ratings(const field& object);
[[nodiscard]] attribute_map read_attributes(const field& object);

/// Writes the object that `read_ticket_request` reads, without the fields that have their defaults.
void write_ticket_request(writer& out, const ticket_request& request);

}  // namespace greenroom
