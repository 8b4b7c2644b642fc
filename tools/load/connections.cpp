#include "tools/load/connections.hpp"

#include "messages/overloaded.hpp"
#include "node/codec/encoding.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {

void require_reachable(const client::error& error) {
  if (error.code == client::error::unreachable) throw cluster_unreachable{error.message};
}

std::vector<client::connection> open_connections(client::loop& loop, client::options options,
                                                 std::size_t count) {
  std::vector<client::connection> connections;
  connections.reserve(count);
  std::size_t answered = 0;
  for (std::size_t index = 0; index < count; ++index) {
    if (!options.urls.empty()) options.home = index % options.urls.size();
    try {
      connections.emplace_back(options, loop);
    } catch (const std::invalid_argument& error) {
      throw input_error{error.what()};
    }
    connections.back().call("hello", "{}", [&](const client::reply<std::string>& reply) {
      require_reachable(reply.error);
      ++answered;
    });
  }
  while (answered < count) loop.poll(1s);
  return connections;
}

std::map<std::string, client::attribute> as_client_attributes(const attribute_map& attributes) {
  const auto convert =
      overloaded{[](const number_map& numbers) { return client::attribute{numbers.entries}; },
                 [](const auto& plain) { return client::attribute{plain}; }};
  std::map<std::string, client::attribute> copy;
  for (const auto& [name, value] : attributes) copy.emplace(name, std::visit(convert, value));
  return copy;
}

void copy_request(const ticket_request& request, client::ticket_request& copy) {
  copy.id = request.id;
  copy.mode = request.mode;
  copy.region = request.region;
  copy.attributes = as_client_attributes(request.attributes);
  copy.also = request.also;
  copy.fill = request.fill;
  copy.lease = request.lease > duration{} ? std::optional{request.lease} : std::nullopt;
  copy.is_private = request.is_private;
  copy.code = request.code;
  copy.players.clear();
  copy.players.reserve(request.players.size());
  for (const player_request& player : request.players) {
    copy.players.push_back({player.id, player.rating, player.ratings, player.roles, player.latency,
                            player.blocks, player.idols,
                            player.data.empty() ? std::string{} : to_json(player.data),
                            as_client_attributes(player.attributes)});
  }
}

}  // namespace greenroom
