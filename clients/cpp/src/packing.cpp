#include "packing.hpp"

#include "json.hpp"

namespace greenroom::client {

void object_packer::value(const player& one) {
  object_packer fields{bytes_};
  fields.add_unless_empty("id", one.id);
  if (one.rating) fields.add("rating", *one.rating);
  fields.add_unless_empty("ratings", one.ratings)
      .add_unless_empty("roles", one.roles)
      .add_unless_empty("latency", one.latency)
      .add_unless_empty("blocks", one.blocks)
      .add_unless_empty("idols", one.idols)
      .add_unless_empty("attributes", one.attributes);
  if (!one.data.empty()) pack_json(fields.key("data"), one.data, "a player's data");
}

object_packer& object_packer::add_json(std::string_view name,
                                       const std::optional<std::string>& json) {
  if (json) pack_json(key(name), *json, std::string{name});
  return *this;
}

void pack_request(std::string& bytes, const ticket_request& request, std::string_view id) {
  object_packer fields{bytes};
  fields.add("id", id)
      .add_unless_empty("mode", request.mode)
      .add_unless_empty("region", request.region)
      .add_unless_empty("players", request.players)
      .add_unless_empty("attributes", request.attributes)
      .add_unless_empty("also", request.also)
      .add_unless_empty("code", request.code)
      .add_unless_empty("party", request.party)
      .add_if_given("lease", request.lease);
  if (!request.fill) fields.add("fill", false);
  if (!request.backfill) fields.add("backfill", false);
  if (request.is_private) fields.add("private", true);
}

}  // namespace greenroom::client
