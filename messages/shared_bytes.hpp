#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <new>
#include <string_view>
#include <utility>

namespace greenroom {

/// Immutable bytes in one allocation. Copies share it, across threads too. It is one pointer where
/// a `shared_ptr` and a size are three, and a node holds millions.
class shared_bytes {
public:
  shared_bytes() = default;
  explicit shared_bytes(std::string_view bytes)
      : block_{new(operator new(sizeof(block) + bytes.size()))
                   block{.size = static_cast<std::uint32_t>(bytes.size())}} {
    std::ranges::copy(bytes, block_->bytes());
  }

  shared_bytes(const shared_bytes& other) noexcept : block_{other.block_} {
    if (block_ != nullptr) block_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  shared_bytes(shared_bytes&& other) noexcept : block_{std::exchange(other.block_, nullptr)} {}
  shared_bytes& operator=(shared_bytes other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~shared_bytes() {
    if (block_ != nullptr) let_go(block_);
  }

  [[nodiscard]] std::string_view view() const {
    return block_ == nullptr ? std::string_view{} : std::string_view{block_->bytes(), block_->size};
  }
  [[nodiscard]] std::size_t size() const { return view().size(); }
  bool operator==(const shared_bytes& other) const { return view() == other.view(); }

private:
  /// The bytes follow it.
  struct block {
    std::atomic<std::uint32_t> owners = 1;
    std::uint32_t size = 0;

    char* bytes() { return reinterpret_cast<char*>(this + 1); }
  };

  static void let_go(block* shared) noexcept;

  block* block_ = nullptr;
};

}  // namespace greenroom
