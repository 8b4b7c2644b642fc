#include "messages/commands.hpp"

#include <algorithm>

#include "messages/codec.hpp"

namespace greenroom {

format_number format_needed(const command& asked) {
  std::string unused;
  const format_number own = encode_to(unused, asked);
  const auto* creation = std::get_if<create_ticket>(&asked);
  return creation == nullptr ? own : std::max(own, encode_to(unused, creation->body.unpack()));
}

}  // namespace greenroom
