#include "messages/codec.hpp"

#include <fmt/format.h>
#include <boost/core/demangle.hpp>

namespace greenroom {

unknown_field::unknown_field(const std::type_info& record, std::size_t known)
    : decode_error{fmt::format("a record of {} has a field after the {} that this build knows",
                               boost::core::demangle(record.name()), known)} {}

msgpack::object parse_next(std::string_view& bytes) {
  constexpr std::size_t deepest = 64;
  thread_local msgpack::zone zone;
  zone.clear();

  const std::size_t size = bytes.size();
  const auto point_into_bytes = [](msgpack::type::object_type, std::size_t, void*) { return true; };
  std::size_t used = 0;
  try {
    const msgpack::object value =
        msgpack::unpack(zone, bytes.data(), size, used, point_into_bytes, nullptr,
                        msgpack::unpack_limit{size, size, size, size, size, deepest});
    bytes.remove_prefix(used);
    return value;
  } catch (const msgpack::unpack_error& error) {
    throw decode_error{error.what()};
  }
}

}  // namespace greenroom
