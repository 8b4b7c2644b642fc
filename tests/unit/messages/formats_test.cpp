// How a record is read by builds that know more of its fields, or fewer.

#include <catch2/catch.hpp>

#include "messages/codec.hpp"
#include "messages/commands.hpp"

namespace greenroom {
namespace {

struct todays_record {
  std::string name;
  GREENROOM_FIELDS(name)
};

struct tomorrows_record {
  std::string name;
  int size = 9;  ///< It used to be 6, without being said.
  bool is_rare = false;
  GREENROOM_FIELDS(name, since<3>(size, 6), since<4>(is_rare))
};

format_number format_of(const tomorrows_record& record) {
  std::string bytes;
  return encode_to(bytes, std::vector{record});
}

}  // namespace

TEST_CASE("an added field that is absent means what it meant before, whatever its default is now") {
  CHECK(decode<tomorrows_record>(encode(todays_record{"a"})).size == 6);
}

TEST_CASE("a newer build writes what an older one can read, until it uses something new") {
  CHECK(encode(tomorrows_record{"a", 6}) == encode(todays_record{"a"}));
  CHECK(format_of({"a", 6}) == 1);
  CHECK(format_of({"a", 9}) == 3);
  CHECK(format_of({"a", 6, true}) == 4);
  CHECK(decode<tomorrows_record>(encode(tomorrows_record{"a", 6, true})).is_rare);

  CHECK(format_needed(cancel_ticket{"t1"}) == 1);
  CHECK(format_needed(load_rules{.file_checksum = 7}) == 2);
  CHECK(format_needed(report_journal{}) == 2);
}

TEST_CASE("a field that this build does not know is refused, with the record's name") {
  const std::string newer = encode(tomorrows_record{"a", 9});

  CHECK_THROWS_AS(decode<todays_record>(newer), unknown_field);
  CHECK_THROWS_WITH(decode<todays_record>(newer),
                    Catch::Contains("todays_record has a field after the 1 that"));
}

}  // namespace greenroom
