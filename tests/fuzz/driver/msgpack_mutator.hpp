#pragma once

#include <random>
#include <string>
#include <string_view>

namespace greenroom {

/// Changes one value somewhere in a run of msgpack values, and keeps the lengths around it true,
/// which a change of bytes seldom does. It looks into binary values that hold msgpack too.
[[nodiscard]] std::string mutate_msgpack(std::string_view bytes, std::minstd_rand& random);

}  // namespace greenroom
