#pragma once

#include <array>
#include <string>
#include <string_view>

#include "node/views/match_writer.hpp"

namespace greenroom {

/// The matches that one thread has lately written for readers who see them whole. Each of a match's
/// tickets shows it, so it is asked for as many times as it has tickets.
class written_matches {
public:
  /// As msgpack, valid until the next call.
  [[nodiscard]] std::string_view bytes_of(const match_view& match, const viewer& reader);
  /// To be called every so often, so that nothing of an erased player stays for long.
  void clear();

private:
  static constexpr std::size_t most_matches = 256;
  static constexpr std::size_t most_bytes = std::size_t{8} << 20;

  struct written {
    match_edition edition;
    std::string bytes;
  };

  std::array<written, most_matches> by_id_;
  std::size_t bytes_ = 0;
};

}  // namespace greenroom
