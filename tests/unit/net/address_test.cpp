#include "node/net/address.hpp"

#include <catch2/catch.hpp>

#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

TEST_CASE("an address is read, and written back the same") {
  const auto [text, address] = GENERATE(table<std::string, host_and_port>({
      {"127.0.0.1:7400", {"127.0.0.1", 7400}},
      {"[::1]:0", {"::1", 0}},
      {"node-1.example:65535", {"node-1.example", 65535}},
  }));
  CHECK(parse_address(text) == address);
  CHECK(to_string(address) == text);
}

TEST_CASE("what is not HOST:PORT is refused") {
  const std::string text = GENERATE("", "7400", ":7400", "host", "host:", "host:65536", "host:-1",
                                    "host:74x", "::1:7400", "http://host:7400", "[]:7400");
  CAPTURE(text);
  CHECK_THROWS_AS(parse_address(text), input_error);
}

TEST_CASE("only loopback counts as loopback") {
  for (const char* host : {"127.0.0.1", "127.8.9.10", "::1", "localhost"}) {
    CHECK(is_loopback(resolve({host, 1})));
  }
  for (const char* host : {"0.0.0.0", "0", "::", "192.0.2.7"}) {
    CHECK_FALSE(is_loopback(resolve({host, 1})));
  }
}

}  // namespace
}  // namespace greenroom
