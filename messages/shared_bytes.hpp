#pragma once

#include <algorithm>
#include <memory>
#include <string_view>

#include "messages/codec.hpp"

namespace greenroom {

/// Immutable bytes in one allocation. Copies share it, across threads too.
class shared_bytes {
public:
  shared_bytes() = default;
  explicit shared_bytes(std::string_view bytes)
      : data_{std::make_shared<char[]>(bytes.size())}, size_{bytes.size()} {
    std::ranges::copy(bytes, data_.get());
  }

  [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  bool operator==(const shared_bytes& other) const { return view() == other.view(); }

private:
  std::shared_ptr<char[]> data_;
  std::size_t size_ = 0;
};

template <>
struct wire_form<shared_bytes> {
  using wire = msgpack::type::raw_ref;
  static wire to_wire(const shared_bytes& bytes) {
    return {bytes.view().data(), static_cast<std::uint32_t>(bytes.size())};
  }
  static shared_bytes from_wire(wire raw) { return shared_bytes{{raw.ptr, raw.size}}; }
};

}  // namespace greenroom
