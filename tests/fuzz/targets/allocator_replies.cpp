// The body of an allocator's reply, under each status that has a meaning.

#include <nlohmann/json.hpp>

#include "node/allocators/protocols.hpp"
#include "node/codec/encoding.hpp"
#include "tests/fuzz/targets/fuzz_target.hpp"

namespace greenroom {
namespace {

bool read_allocator_reply(std::string_view body) {
  bool has_server = false;
  for (const int status : {200, 202, 409, 429, 500}) {
    const call_outcome reply{call_outcome::ending::replied, status, std::string{body}};
    for (const allocation& verdict : {read_webhook_reply(reply), read_agones_reply({}, reply)}) {
      if (verdict.is != allocation::verdict::allocated) continue;
      const game_server& server = verdict.server;
      must_hold(status == 200 && !server.host.empty(), "a server has an address");
      must_hold(server.data.empty() || nlohmann::json::accept(to_json(server.data)),
                "a server's data can be shown");
      has_server = true;
    }
  }
  return has_server;
}

std::vector<std::string> allocator_reply_seeds() {
  return {R"({"id":"gs-41","host":"192.0.2.7","ports":{"game":7777},"data":{"map":[1,"ice"]}})",
          R"({"gameServerName":"gs-41","address":"192.0.2.7","ports":[{"name":"game","port":7777}],
"addresses":[{"type":"ExternalIP","address":"192.0.2.7"}],"nodeName":"n","metadata":{"labels":{"a":"b"}}})"};
}

}  // namespace

const fuzz_target allocator_replies_target{"allocator_replies", read_allocator_reply,
                                           allocator_reply_seeds};

}  // namespace greenroom
