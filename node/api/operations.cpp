#include "node/api/operations.hpp"

#include <array>

#include "node/api/limits.hpp"
#include "node/api/ticket_requests.hpp"

namespace greenroom {
namespace {

constexpr duration default_wait = 30s;

/// The arguments of an operation on one ticket, player, match or hall.
struct addressed_call {
  addressed_call(const call_arguments& given, record::names known)
      : fields{given.path_id ? record{given.body, known} : record{given.body, known, {"id"}}},
        id{(given.path_id ? *given.path_id : fields.need("id")).name()} {}

  record fields;
  std::string id;
};

api::operation read_create(const call_arguments& given) {
  ticket_request request = read_ticket_request(given.body);
  if (request.mode.empty() && request.code.empty()) {
    given.body.child("mode", given.body.raw()).refuse("is missing");
  }
  return api::create_ticket{.request = std::move(request), .follow = given.on_socket};
}

template <class Operation>
api::operation read_id_only(const call_arguments& given) {
  return Operation{addressed_call{given, {}}.id};
}

template <class Operation>
api::operation read_nothing(const call_arguments& given) {
  [[maybe_unused]] const record no_fields{given.body, {}};
  return Operation{};
}

template <subject::kind Kind>
api::operation read_poll(const call_arguments& given) {
  const addressed_call call{given, {"after_version", "wait"}};
  const auto wait_field = call.fields.find("wait");
  const duration wait = wait_field ? wait_field->seconds(limits::wait) : default_wait;
  const auto version = call.fields.find("after_version");
  if (!version) return api::read{.what = {Kind, call.id}};
  return api::read{{Kind, call.id}, version->whole_number(), wait};
}

api::operation read_player_query(const call_arguments& given) {
  return api::read{.what = {subject::kind::player, addressed_call{given, {}}.id}};
}

template <class Operation>
api::operation read_subject(const call_arguments& given) {
  const record::names kinds{"ticket", "player", "match", "hall"};  // As in `subject::kind`.
  const record fields{given.body, kinds};
  std::vector<subject> named;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    if (const auto id = fields.find(kinds.begin()[kind])) {
      named.push_back({static_cast<subject::kind>(kind), std::string{id->name()}});
    }
  }
  if (named.size() != 1) given.body.refuse("must name one ticket, player, match or hall");
  return Operation{named.front()};
}

api::operation read_start(const call_arguments& given) {
  const addressed_call call{given, {"player_id", "round"}};
  return api::start_hall{.hall = call.id,
                         .player = std::string{call.fields.need("player_id").name()},
                         .round = call.fields.need("round").whole_number()};
}

api::operation read_removal(const call_arguments& given) {
  const addressed_call call{given, {"player_id", "target_id", "version"}};
  return api::remove_from_hall{.hall = call.id,
                               .player = std::string{call.fields.need("player_id").name()},
                               .target = std::string{call.fields.need("target_id").name()},
                               .version = call.fields.need("version").whole_number()};
}

}  // namespace

std::span<const operation_spec> all_operations() {
  using enum subject::kind;
  constexpr auto backend = client_role::backend;
  constexpr auto cluster_operator = client_role::cluster_operator;
  static constexpr auto table = std::to_array<operation_spec>({
      {"create_ticket", "POST", "/v1/tickets", backend, read_create},
      {"get_ticket", "GET", "/v1/tickets/{id}", backend, read_poll<ticket>},
      {"cancel_ticket", "DELETE", "/v1/tickets/{id}", backend, read_id_only<api::cancel_ticket>},
      {"explain_ticket", "GET", "/v1/tickets/{id}/explain", backend,
       read_id_only<api::explain_ticket>},
      {"get_player", "GET", "/v1/players/{id}", backend, read_player_query},
      {"get_match", "GET", "/v1/matches/{id}", backend, read_poll<match>},
      {"get_hall", "GET", "/v1/halls/{id}", backend, read_poll<hall>},
      {"start_hall", "POST", "/v1/halls/{id}/start", backend, read_start},
      {"remove_from_hall", "POST", "/v1/halls/{id}/remove", backend, read_removal},
      {"follow", "", "", backend, read_subject<api::follow>},
      {"unfollow", "", "", backend, read_subject<api::unfollow>},
      {"get_cluster", "GET", "/v1/cluster", cluster_operator, read_nothing<api::read_cluster>},
      {"drain", "POST", "/v1/drain", cluster_operator, read_nothing<api::drain>},
  });
  return table;
}

bool is_long_poll(const api::operation& operation) {
  const auto* read = std::get_if<api::read>(&operation);
  return read != nullptr && read->after_version && read->wait > duration{};
}

}  // namespace greenroom
