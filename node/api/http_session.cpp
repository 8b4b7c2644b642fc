#include "node/api/http_session.hpp"

#include <utility>
#include <vector>

#include <fmt/format.h>

#include "node/api/replies.hpp"

namespace greenroom {
namespace {

http_response refuse_method(const std::vector<std::string_view>& allowed) {
  const std::string methods = fmt::to_string(fmt::join(allowed, ", "));
  http_response response =
      to_http(reply_with(request_error{errors::wrong_method, "this path takes " + methods}));
  response.headers = fmt::format("Allow: {}\r\n", methods);
  return response;
}

request_error no_such_route() {
  return {errors::unknown_route,
          "nothing is at this path; tickets are made with POST /v1/tickets, and an id in a path "
          "is percent-encoded"};
}

}  // namespace

http_session::http_session(switchboard& board, std::function<void(http_response)> respond)
    : client_session{board}, respond_{std::move(respond)} {}

void http_session::handle(const http_request& request) {
  try {
    route(request);
  } catch (const request_error& error) {
    respond_(to_http(reply_with(error)));
  }
}

void http_session::route(const http_request& request) {
  const request_target target{request.target};
  const std::string_view method = request.method == "HEAD" ? "GET" : request.method;

  if (target.path() == "/healthz" || target.path() == "/readyz") {
    if (method != "GET") return respond_(refuse_method({"GET"}));
    open_ = {.readiness = target.path() == "/readyz"};
    call(api::read_health{});
    return;
  }
  if (!target.path().starts_with("/v1/")) throw no_such_route();
  if (target.path() == socket_path) {
    throw request_error{errors::invalid_request, "this path needs an upgrade to a WebSocket"};
  }

  const auto caller = board_.access().identify(request);
  std::vector<std::string_view> allowed;
  for (const operation_spec& spec : all_operations()) {
    const auto id = target.match(spec.path);
    if (!id) continue;
    if (spec.method == method) {
      board_.access().authorise(caller, spec.needs);
      return start(spec, *id, target, request.body);
    }
    allowed.push_back(spec.method);
  }
  board_.access().authorise(caller, client_role::backend);
  if (allowed.empty()) throw no_such_route();
  respond_(refuse_method(allowed));
}

void http_session::start(const operation_spec& spec, const std::string& id,
                         const request_target& target, std::string_view body) {
  const std::string query = target.packed_query();
  msgpack::object given = board_.parser().parse(query, encoding::msgpack);
  if (spec.method != "GET") {
    [[maybe_unused]] const record no_parameters{field{given}, {}};
    if (!body.empty()) given = board_.parser().parse(body, encoding::json);
  }

  const field whole{given};
  const msgpack::object id_value{std::string_view{id}};
  call_arguments arguments{.body = whole};
  if (!id.empty()) arguments.path_id = whole.child("id", id_value);
  api::operation operation = spec.read(arguments);
  open_ = {.long_poll = is_long_poll(operation)};
  call(std::move(operation));
}

void http_session::take(const delivery& delivered) {
  if (!open_ || !delivered.reply_to) return;
  const auto* health = std::get_if<health_view>(&delivered.view);
  const bool readiness = std::exchange(open_, std::nullopt)->readiness && health != nullptr;
  respond_(to_http(readiness ? readiness_reply(*health)
                             : reply_with(delivered.view, delivered.created)));
}

void http_session::wind_down() {
  if (!is_polling()) return;
  open_.reset();
  respond_(to_http(stopping_reply()));
}

}  // namespace greenroom
