#pragma once

#include <msgpack.hpp>

#include "messages/ticket.hpp"
#include "node/codec/field.hpp"
#include "node/codec/writer.hpp"

namespace greenroom {

/// Of a ticket or a place in a party that is asked for with a player's token, unless it gives one.
inline constexpr duration own_lease = 30s;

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

/// With `own_id`, the player's `id` may be left out.
[[nodiscard]] player_request read_player(const field& whole, std::string_view own_id,
                                         std::size_t most_data_bytes);

/// Any value, as msgpack in which equal values have equal bytes.
[[nodiscard]] std::string read_data(const field& value, std::size_t most_bytes);
[[nodiscard]] std::vector<std::string> read_names(const field& list, std::size_t most);
[[nodiscard]] std::map<std::string, double> read_latencies(const field& object);
[[nodiscard]] std::map<std::string, double> read_ratings(const field& object);
[[nodiscard]] attribute_map read_attributes(const field& object);

/// Writes the object that `read_ticket_request` reads, without the fields that have their defaults.
void write_ticket_request(writer& out, const ticket_request& request);

}  // namespace greenroom
