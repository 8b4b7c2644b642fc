#include "node/config/durations.hpp"

#include <catch2/catch.hpp>

namespace greenroom {

TEST_CASE("a duration may have days, capitals and spaces, and needs its unit") {
  CHECK(parse_duration("7d") == 168h);
  CHECK(parse_duration("1 D 12h") == 36h);
  CHECK(parse_duration("1.5d") == 36h);
  CHECK(parse_duration("1h30m") == 90min);
  for (const char* text :
       {"", "7", "d", "7d3", "1h2d", "-1d25h", "1d1d", "7days", "nand", "infd"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_duration(text));
  }
}

}  // namespace greenroom
