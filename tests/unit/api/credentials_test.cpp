#include <jwt/jwt.hpp>

#include "messages/codec.hpp"
#include "node/auth/access_policy.hpp"
#include "node/auth/keyring.hpp"
#include "node/auth/signature.hpp"
#include "reading.hpp"

namespace greenroom {
namespace {

const char* const cluster_secret = "a secret that the whole cluster shares";
constexpr wall_time noon{4'000'000'000s};

/// Signed rightly, whatever it says.
std::string token_saying(const std::string& payload, const json& header = {{"alg", "HS256"}}) {
  const std::string content =
      absl::WebSafeBase64Escape(header.dump()) + '.' + absl::WebSafeBase64Escape(payload);
  return content + '.' + absl::WebSafeBase64Escape(sign(cluster_secret, content));
}

request_error error_verifying(const std::string& token, wall_time now = noon) {
  return error_from([&] { return verify_token({cluster_secret}, token, now); });
}

TEST_CASE("tokens go both ways between Greenroom and a JWT library") {
  namespace with = jwt::params;
  const token_claims claims{client_role::player, noon + 1h, "ana", 1500.5};
  const auto decoded = jwt::decode(mint_token(cluster_secret, claims), with::algorithms({"HS256"}),
                                   with::secret(cluster_secret));
  CHECK(decoded.payload().create_json_obj() ==
        R"({"role": "player", "exp": 4000003600, "sub": "ana", "rating": 1500.5})"_json);

  jwt::jwt_object theirs{with::algorithm("HS256"), with::secret(cluster_secret)};
  theirs.add_claim("role", "player").add_claim("exp", 4'000'003'600).add_claim("sub", "ana");
  theirs.add_claim("rating", 1500.5).add_claim("iss", "a login service");
  CHECK(verify_token({cluster_secret}, theirs.signature(), noon) == claims);
}

TEST_CASE("a token is valid until the second of its expiry") {
  const std::string token = mint_token(cluster_secret, {client_role::backend, noon});
  CHECK(verify_token({cluster_secret}, token, noon - 1s).role == client_role::backend);
  CHECK_THAT(error_verifying(token, noon).what(), Catch::Contains("expired"));
}

TEST_CASE("a token is taken up to a minute before its time, since its maker's clock may be ahead") {
  const std::string token = token_saying(R"({"role": "backend", "exp": 5e9, "nbf": 4e9})");
  CHECK(verify_token({cluster_secret}, token, noon - 60s).role == client_role::backend);
  CHECK_THAT(error_verifying(token, noon - 61s).what(), Catch::Contains("not come yet"));
}

TEST_CASE("a token that is changed anywhere, or cut short, is refused") {
  const std::string token = mint_token(cluster_secret, {client_role::backend, noon + 1h});
  for (std::size_t place = 0; place < token.size(); ++place) {
    std::string changed = token;
    changed[place] = changed[place] == 'A' ? 'B' : 'A';
    REQUIRE(error_verifying(changed).kind.status == 401);
    REQUIRE(error_verifying(token.substr(0, place)).kind.status == 401);
  }
  CHECK(error_verifying(mint_token("another", {client_role::backend, noon + 1h})).kind.status ==
        401);
}

TEST_CASE("a signed token still needs HS256, a role and an expiry") {
  const std::string valid = R"({"role": "backend", "exp": 5e9})";
  CHECK_NOTHROW(verify_token({cluster_secret}, token_saying(valid), noon));
  const auto [token, cause] = GENERATE_COPY(table<std::string, std::string>({
      {token_saying(valid, {{"alg", "none"}}), "alg must be HS256"},
      {token_saying(valid, {{"alg", "HS256"}, {"crit", {"b64"}}, {"b64", false}}), "crit names"},
      {token_saying(R"({"role": "backend"})"), "exp is missing"},
      {token_saying(R"({"role": "backend", "exp": "never"})"), "exp must be a number"},
      {token_saying(R"({"role": "backend", "exp": -1})"), "expired"},
      {token_saying(R"({"exp": 5e9})"), "role is missing"},
      {token_saying(R"({"role": "admin", "exp": 5e9})"), "role must be one of"},
      {token_saying(R"({"role": "backend", "exp": 5e9, "nbf": 4.5e9})"), "not come yet"},
      {token_saying(R"({"role": "player", "exp": 5e9})"), "sub is missing"},
      {token_saying(R"({"role": "player", "exp": 5e9, "sub": ""})"), "sub must not be empty"},
      {token_saying(R"({"role": "server", "exp": 5e9})"), "sub is missing"},
      {token_saying("{"), "malformed"},
  }));
  const request_error error = error_verifying(token);
  CHECK(error.kind.status == 401);
  CHECK_THAT(error.what(), Catch::Contains(cause));
}

TEST_CASE("each secret has a second value, and the players' two sign for nobody else") {
  const secrets known{"cluster", "cluster also", "player", "player also"};
  const auto role = GENERATE(client_role::player, client_role::server, client_role::backend,
                             client_role::cluster_operator);
  const token_claims claims{role, noon + 1h, "ana", 1500, {{"duel", 7}}, {{"build", "1.4"}}};
  for (const std::string secret : {"cluster", "cluster also", "player", "player also"}) {
    const auto verify = [&] { return verify_token(known, mint_token(secret, claims), noon); };
    if (role == client_role::player || secret.starts_with("cluster")) {
      CHECK(verify() == claims);
    } else {
      CHECK_THAT(error_from(verify).what(), Catch::Contains("player tokens only"));
    }
  }
  // The values that are not set are empty, and anybody can sign with that.
  CHECK(error_verifying(mint_token("", claims)).kind.status == 401);
}

TEST_CASE("the key follows from the secret and the seed, and both keys of a rotation are served") {
  const auto keys_of = [](const secrets& known, const std::string& seed) {
    keyring keys{known};
    keys.learn_seed(seed);
    return json::parse(keys.jwks()).at("keys");
  };
  const json old_key = keys_of({"old"}, "seed").at(0);
  const json new_key = keys_of({"new"}, "seed").at(0);
  CHECK(old_key.at("x") != new_key.at("x"));
  CHECK(old_key.at("kid") != new_key.at("kid"));
  CHECK(old_key.at("x") != keys_of({"old"}, "another seed").at(0).at("x"));
  CHECK(keys_of({"old", "new"}, "seed") == json{old_key, new_key});
  CHECK(keys_of({"new", "old"}, "seed") == json{new_key, old_key});
}

TEST_CASE("a server's token names its match, and is the same when the call is repeated") {
  keyring keys{{cluster_secret}};
  keys.learn_seed("seed");
  const auto match = mint<match_id>(incarnation{3}, 9);
  const std::string token = keys.server_token(match, 2h, noon + 1s);
  CHECK(keys.server_token(match, 2h, noon + 15s) == token);
  const token_claims claims = verify_token({cluster_secret}, token, noon + 2h);
  CHECK(claims.expires < noon + 2h + 1min);
  CHECK(std::tie(claims.role, claims.subject) == std::tuple{client_role::server, "m3-9"});
}

TEST_CASE("the scheme of Authorization is Bearer, in any letter case") {
  const access_policy access{.secret = {cluster_secret}};
  const std::string token = mint_token(cluster_secret, {client_role::backend, noon});
  for (const char* scheme : {"Bearer ", "bearer ", "BEARER  "}) {
    CHECK(access.identify(http_request{.authorization = scheme + token}).has_value());
  }
  for (const std::string& header : {token, "Basic " + token, std::string{"Bearer"}}) {
    const http_request request{.authorization = header};
    CHECK(error_from([&] { return access.identify(request); }).kind.status == 401);
  }
}

TEST_CASE("without a secret, programs are served and pages of another origin are not") {
  const access_policy access{.own_host = "Workstation"};
  for (const http_request& request :
       std::vector<http_request>{{},
                                 {.host = "127.0.0.1:7400"},
                                 {.host = "[::1]:7400"},
                                 {.host = "workstation:7400"},
                                 {.host = "LocalHost:7400", .origin = "http://localhost:7400"},
                                 {.host = "localhost:7400", .fetch_site = "none"},
                                 {.host = "localhost:7400", .authorization = "Bearer anything"}}) {
    CAPTURE(request.host, request.origin);
    CHECK(access.identify(request).value().role == client_role::cluster_operator);
  }
  for (const http_request& request :
       std::vector<http_request>{{.host = "localhost:7400", .origin = "https://example.com"},
                                 {.host = "localhost:7400", .origin = "http://localhost:3000"},
                                 {.host = "localhost:7400", .origin = "null"},
                                 {.host = "localhost:7400", .fetch_site = "cross-site"},
                                 {.host = "example.com:7400", .origin = "http://example.com:7400"},
                                 {.host = "127.0.0.1.example.com:7400"},
                                 {.host = "localhost.example.com"}}) {
    CAPTURE(request.host, request.origin);
    CHECK(error_from([&] { return access.identify(request); }).kind.status == 403);
  }
}

}  // namespace
}  // namespace greenroom
