#include "node/auth/access_policy.hpp"

#include <arpa/inet.h>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "node/codec/request_error.hpp"

namespace greenroom {
namespace {

std::string in_lower_case(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

/// Whether nobody else can make this Host lead here. Any other name can be pointed at 127.0.0.1 by
/// its owner, whose pages a browser then takes to be of the same origin.
bool names_this_machine(const std::string& host, const std::string& own_host) {
  const std::string name = host.substr(0, host.find(':'));
  in_addr address{};
  return name.empty() || name.starts_with('[') || inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         name == "localhost" || name.ends_with(".localhost") || name == in_lower_case(own_host);
}

void refuse_foreign_pages(const http_request& request, const std::string& own_host) {
  const std::string host = in_lower_case(request.host);
  if (!names_this_machine(host, own_host)) {
    throw request_error{errors::forbidden,
                        "without GREENROOM_SECRET, the Host must be localhost or an address"};
  }
  const std::string origin = in_lower_case(request.origin);
  const bool other_origin =
      !origin.empty() && origin != "http://" + host && origin != "https://" + host;
  if (other_origin || request.fetch_site == "cross-site" || request.fetch_site == "same-site") {
    throw request_error{errors::forbidden,
                        "without GREENROOM_SECRET, pages of another Origin are not served"};
  }
}

bool admits(open_to allowed, client_role role) {
  switch (role) {
    case client_role::player:
      return allowed == open_to::players || allowed == open_to::players_and_servers;
    case client_role::server:
      return allowed == open_to::servers || allowed == open_to::players_and_servers;
    case client_role::backend:
      return allowed != open_to::operators;
    case client_role::cluster_operator:
      break;
  }
  return true;
}

}  // namespace

void check_port(port_kind port, open_to allowed) {
  if (allowed == open_to::operators && port == port_kind::for_clients) {
    throw request_error{errors::unknown_route, "this node serves that on its admin port only"};
  }
}

std::optional<token_claims> access_policy::identify(const http_request& request) const {
  screen(request);
  if (!needs_tokens()) return identify(std::string_view{});
  if (request.authorization.empty()) return std::nullopt;

  constexpr std::string_view scheme = "bearer ";
  const std::size_t start = request.authorization.find_first_not_of(' ', scheme.size());
  if (in_lower_case(request.authorization.substr(0, scheme.size())) != scheme ||
      start == std::string_view::npos) {
    throw request_error{errors::unauthenticated, "Authorization must be \"Bearer TOKEN\""};
  }
  return identify(request.authorization.substr(start));
}

token_claims access_policy::identify(std::string_view token) const {
  if (!needs_tokens()) return {.role = client_role::cluster_operator, .expires = wall_time::max()};
  return verify_token(secret, token, clock());
}

void access_policy::authorise(const requester& who, open_to allowed) const {
  check_port(who.from.port, allowed);
  if (!who.claims) {
    throw request_error{errors::unauthenticated,
                        "a token is needed, as \"Authorization: Bearer TOKEN\" or in a socket's "
                        "hello; `greenroom token` makes one"};
  }
  if (who.claims->expires <= clock()) {
    throw request_error{errors::unauthenticated, "the token has expired"};
  }
  if (!admits(allowed, who.claims->role)) {
    constexpr std::array needed{"player or backend", "server or backend", "", "backend",
                                "operator"};
    throw request_error{errors::forbidden,
                        fmt::format("this needs the role {}, and the token has {}",
                                    needed.at(number_of(allowed)), to_string(who.claims->role))};
  }
}

void access_policy::screen(const http_request& request) const {
  if (!needs_tokens()) refuse_foreign_pages(request, own_host);
}

}  // namespace greenroom
