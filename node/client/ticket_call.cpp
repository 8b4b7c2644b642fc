#include "node/client/ticket_call.hpp"

#include <utility>

#include "node/api/ticket_requests.hpp"

namespace greenroom {
namespace {

std::string body_naming(std::string_view key, std::string_view id) {
  std::string body;
  writer out{body};
  record_writer{out}.add(key, id);
  return body;
}

}  // namespace

ticket_call ticket_call::create(const ticket_request& request, handler answered) {
  invariant(!request.id.empty(), "only a request with an id is safe to repeat");
  ticket_call call{.op = "create_ticket", .follows = true, .answered = std::move(answered)};
  writer out{call.body};
  write_ticket_request(out, request);
  return call;
}

ticket_call ticket_call::follow(std::string_view id, handler answered) {
  return {"follow", body_naming("ticket", id), true, std::move(answered)};
}

ticket_call ticket_call::cancel(std::string_view id, handler answered) {
  return {"cancel_ticket", body_naming("id", id), false, std::move(answered)};
}

ticket_call ticket_call::read(std::string_view id, handler answered) {
  return {"get_ticket", body_naming("id", id), false, std::move(answered)};
}

}  // namespace greenroom
