#include "msgpack_mutator.hpp"

#include <array>
#include <limits>
#include <vector>

#include "messages/codec.hpp"

namespace greenroom {
namespace {

using msgpack::object;

void list_values(object& value, std::vector<object*>& all) {
  all.push_back(&value);
  if (value.type == msgpack::type::ARRAY) {
    for (object& item : std::span{value.via.array.ptr, value.via.array.size})
      list_values(item, all);
  } else if (value.type == msgpack::type::MAP) {
    for (msgpack::object_kv& item : std::span{value.via.map.ptr, value.via.map.size}) {
      list_values(item.key, all);
      list_values(item.val, all);
    }
  }
}

class value_mutator {
public:
  explicit value_mutator(std::minstd_rand& random) : random_{random} {}

  std::string run(std::string_view bytes) {
    std::vector<object> values;
    try {
      while (!bytes.empty()) values.emplace_back(parse_next(bytes), zone_);
    } catch (const decode_error&) {
      // What follows the last whole value is dropped.
    }
    if (values.empty()) return {};
    for (object& value : values) list_values(value, all_);
    if (below(4) == 0) {
      rearrange(values);
    } else {
      change(*all_[below(all_.size())]);
    }
    std::string changed;
    for (const object& value : values) encode_to(changed, value);
    return changed;
  }

private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  /// Drops an item, or repeats it at another place, or both.
  void rearrange(std::vector<object>& items) {
    const auto chosen = items.begin() + static_cast<std::ptrdiff_t>(below(items.size()));
    const object item = *chosen;
    const std::size_t how = below(3);
    if (how != 0) items.erase(chosen);
    if (how != 1)
      items.insert(items.begin() + static_cast<std::ptrdiff_t>(below(items.size() + 1)), item);
  }

  /// Ids and names mostly mean something only if they come up twice.
  object another_like(const object& value) {
    std::vector<object*> alike = all_;
    std::erase_if(alike, [&](const object* other) { return other->type != value.type; });
    return {*alike[below(alike.size())], zone_};
  }

  object extreme_number() {
    using whole = std::numeric_limits<std::int64_t>;
    using real = std::numeric_limits<double>;
    const std::array extremes{object{0},
                              object{1},
                              object{-1},
                              object{255},
                              object{65535},
                              object{std::numeric_limits<std::uint32_t>::max()},
                              object{whole::max()},
                              object{whole::min()},
                              object{real::max()},
                              object{-real::max()},
                              object{real::infinity()},
                              object{real::quiet_NaN()},
                              object{std::numeric_limits<std::uint64_t>::max()}};
    return extremes.at(below(extremes.size()));
  }

  void change(object& value) {
    if (below(3) == 0) {
      value = below(8) == 0 ? object{} : another_like(value);
    } else if (value.type == msgpack::type::BOOLEAN) {
      value.via.boolean = !value.via.boolean;
    } else if (value.type == msgpack::type::POSITIVE_INTEGER && below(2) == 0) {
      value.via.u64 = value.via.u64 + below(5) - 2;
    } else if (value.type == msgpack::type::STR) {
      value.via.str.size = static_cast<std::uint32_t>(below(value.via.str.size + std::size_t{1}));
    } else if (value.type == msgpack::type::BIN) {
      const std::string inner = mutate_msgpack({value.via.bin.ptr, value.via.bin.size}, random_);
      value = {msgpack::type::raw_ref{inner.data(), static_cast<std::uint32_t>(inner.size())},
               zone_};
      value = {value, zone_};
    } else if (value.type == msgpack::type::MAP) {
      value.via.map.size = static_cast<std::uint32_t>(below(value.via.map.size + std::size_t{1}));
    } else if (value.type == msgpack::type::ARRAY && value.via.array.size > 0) {
      auto items = value.as<std::vector<object>>();
      rearrange(items);
      value = {items, zone_};
    } else {
      value = extreme_number();
    }
  }

  std::minstd_rand& random_;
  msgpack::zone zone_;
  std::vector<object*> all_;
};

}  // namespace

std::string mutate_msgpack(std::string_view bytes, std::minstd_rand& random) {
  return value_mutator{random}.run(bytes);
}

}  // namespace greenroom
