#include "node/system/text_table.hpp"

#include <catch2/catch.hpp>

namespace greenroom {

TEST_CASE("a table aligns figures right and words left, and defuses control characters") {
  text_table table{{"player", "wait", "note"}};
  table.add({"zoë", "12.5 s", "\033[2J"});
  table.add({"4tune", "-", ""});

  CHECK(table.to_string() ==
        "player    wait  note\n"
        "zoë     12.5 s  ?[2J\n"
        "4tune        -\n");
}

}  // namespace greenroom
