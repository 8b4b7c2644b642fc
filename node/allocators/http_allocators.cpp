#include "node/allocators/http_allocators.hpp"

#include <utility>

#include <fmt/format.h>

#include "node/allocators/protocols.hpp"

namespace greenroom {

void http_allocators::allocate(const allocator_rules& rules,
                               std::shared_ptr<const match_view> match,
                               std::function<void(allocation)> done) {
  const bool is_agones = rules.kind == allocator_kind::agones;
  auto make = [this, rules, is_agones, match = std::move(match)] {
    http_call call = (is_agones ? agones_call : webhook_call)(rules, *match, keys_, wall_now());
    call.tls = {rules.ca_file, rules.cert_file, rules.key_file};
    return call;
  };
  auto finish = [rules, is_agones, done = std::move(done)](const call_outcome& reply) {
    allocation result = is_agones ? read_agones_reply(rules, reply) : read_webhook_reply(reply);
    if (result.is != allocation::verdict::allocated) {
      result.cause =
          fmt::format("{} at {}: {}", is_agones ? "Agones" : "the webhook",
                      parse_http_url(rules.url).value_or(http_url{}).origin, result.cause);
    }
    done(std::move(result));
  };
  calls_.start(rules.timeout, std::move(make), std::move(finish));
}

}  // namespace greenroom
