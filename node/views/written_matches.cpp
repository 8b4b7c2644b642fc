#include "node/views/written_matches.hpp"

namespace greenroom {

std::string_view written_matches::bytes_of(const match_view& match, const viewer& reader) {
  const match_edition edition = edition_of(match, reader);
  written& known = by_id_[number_of(match.id) % most_matches];
  // History changes a match without raising its version.
  if (known.edition == edition && !known.bytes.empty() && !match.is_from_history)
    return known.bytes;

  if (bytes_ > most_bytes) clear();
  const std::size_t room_before = known.bytes.capacity();
  known.edition = edition;
  known.bytes.clear();
  writer out{known.bytes};
  record_writer fields{out};
  add_fields(fields, match, reader);
  bytes_ += known.bytes.capacity() - room_before;
  return known.bytes;
}

void written_matches::clear() {
  for (written& each : by_id_) std::string{}.swap(each.bytes);
  bytes_ = 0;
}

}  // namespace greenroom
