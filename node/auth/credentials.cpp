#include "node/auth/credentials.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/ids.hpp"
#include "node/auth/signature.hpp"
#include "node/codec/encoding.hpp"
#include "node/codec/field.hpp"
#include "node/codec/ticket_requests.hpp"
#include "node/codec/writer.hpp"

namespace greenroom {
namespace {

/// The clock of whoever mints a token may be ahead of ours, and its user comes at once.
constexpr std::chrono::seconds clock_leeway = 1min;

std::string from_base64url(std::string_view text) {
  std::string bytes;
  if (!absl::WebSafeBase64Unescape({text.data(), text.size()}, &bytes)) {
    throw input_error{"it is not a JWT"};
  }
  return bytes;
}

wall_time read_date(const field& seconds) {
  constexpr double latest = 0x1p52;
  const double bounded = std::clamp(seconds.number(), 0.0, latest);
  return wall_time{std::chrono::seconds{static_cast<std::int64_t>(bounded)}};
}

token_claims read_claims(const record& given, wall_time now) {
  const field role = given.need("role");
  const auto known_role = parse_role(role.name());
  if (!known_role) role.refuse(fmt::format("must be one of {}", fmt::join(role_names, ", ")));

  token_claims claims{.role = *known_role, .expires = read_date(given.need("exp"))};
  if (claims.expires <= now) throw input_error{"it has expired"};
  if (const auto start = given.find("nbf"); start && read_date(*start) > now + clock_leeway) {
    throw input_error{"its time has not come yet"};
  }
  if (!is_studio(claims.role) || given.find("sub")) {
    claims.subject = given.need("sub").name();
  }
  if (const auto rating = given.find("rating")) claims.rating = rating->number();
  if (const auto ratings = given.find("ratings")) claims.ratings = read_ratings(*ratings);
  if (const auto attributes = given.find("attributes")) {
    claims.attributes = read_attributes(*attributes);
  }
  return claims;
}

token_claims open_token(const secrets& known, std::string_view token, wall_time now) {
  if (std::ranges::count(token, '.') != 2) throw input_error{"it is not a JWT"};
  const std::string_view content = token.substr(0, token.rfind('.'));
  const auto signed_with = [&](const std::string& secret) {
    return !secret.empty() &&
           same_signature(token.substr(content.size() + 1), to_base64url(sign(secret, content)));
  };
  const bool by_cluster = signed_with(known.cluster) || signed_with(known.cluster_also);
  if (!by_cluster && !signed_with(known.player) && !signed_with(known.player_also)) {
    throw input_error{"it is not signed with this cluster's secret, by HS256"};
  }

  thread_local document_parser parser;
  const std::size_t dot = content.find('.');
  const auto parsed = parser.parse(from_base64url(content.substr(0, dot)), encoding::json);
  const record header{field{parsed}};
  if (header.need("alg").name() != "HS256") throw input_error{"alg must be HS256"};
  if (header.find("crit")) throw input_error{"crit names an extension that is not supported"};
  const auto payload = parser.parse(from_base64url(content.substr(dot + 1)), encoding::json);
  token_claims claims = read_claims(record{field{payload}}, now);
  if (!by_cluster && claims.role != client_role::player) {
    throw input_error{"GREENROOM_PLAYER_SECRET is good for player tokens only"};
  }
  return claims;
}

}  // namespace

std::string_view to_string(client_role role) {
  return role_names.at(number_of(role));
}

std::optional<client_role> parse_role(std::string_view name) {
  const auto* found = std::ranges::find(role_names, name);
  if (found == role_names.end()) return std::nullopt;
  return static_cast<client_role>(found - role_names.begin());
}

wall_time wall_now() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

std::string mint_token(const std::string& secret, const token_claims& claims) {
  std::string packed;
  writer out{packed};
  record_writer payload{out};
  payload.add("role", to_string(claims.role));
  payload.add("exp", claims.expires.time_since_epoch().count());
  payload.add_unless_empty("sub", claims.subject);
  payload.add("rating", claims.rating);
  payload.add_unless_empty("ratings", claims.ratings);
  payload.add_unless_empty("attributes", claims.attributes);
  const std::string content =
      to_base64url(R"({"alg":"HS256","typ":"JWT"})") + '.' + to_base64url(to_json(packed));
  return content + '.' + to_base64url(sign(secret, content));
}

token_claims verify_token(const secrets& known, std::string_view token, wall_time now) {
  try {
    return open_token(known, token, now);
  } catch (const input_error& error) {
    throw request_error{errors::unauthenticated,
                        fmt::format("the token is refused: {}", error.what())};
  }
}

}  // namespace greenroom
