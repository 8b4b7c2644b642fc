#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

namespace greenroom {

struct name_hash {
  using is_transparent = void;
  std::size_t operator()(std::string_view name) const {
    return absl::Hash<absl::string_view>{}({name.data(), name.size()});
  }
};

/// A hash table that owns its keys, and is searched with a `std::string_view`.
template <class Value>
using by_name = absl::flat_hash_map<std::string, Value, name_hash, std::equal_to<>>;

}  // namespace greenroom
