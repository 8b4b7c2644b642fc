#include "tools/terminal/text_table.hpp"

#include <catch2/catch.hpp>

#include "node/system/printable.hpp"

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

TEST_CASE("printable text cannot steer a terminal or change direction, and keeps its letters") {
  CHECK(printable({"a\0b\x1f\x7f\n", 6}) == "a?b???");
  CHECK(printable("\u009b2J\u0085\u2028") == "?2J??");
  CHECK(printable("\u202eana\u202c\u2066ben\u2069") == "?ana??ben?");
  CHECK(printable("zoë\u00a0星奈…\u202f🎤 ~") == "zoë\u00a0星奈…\u202f🎤 ~");
}

}  // namespace greenroom
