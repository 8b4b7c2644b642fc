#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "messages/shared_bytes.hpp"

namespace greenroom {

/// The rows of one page in one immutable allocation, each of which can be read by itself. Most of a
/// row is ids and times that are close to its neighbours', so those are kept as differences. This
/// form is in memory only, and can change freely.
///
/// `packed_rows.cpp` lists the kinds of record that it takes.
class packed_rows {
public:
  static constexpr std::size_t slots = 64;
  /// To pack a larger row would save little, and every read would copy it.
  static constexpr std::size_t most_row_bytes = 2048;

  /// Keeps the rows whose bits are in `kept`, drops the rest, and takes those of `added` that are
  /// neither null nor too large. Returns the bits of the ones that it took.
  template <class Record>
  std::uint64_t repack(std::uint64_t kept, const std::array<const Record*, slots>& added);

  /// The row must be there, and `into` must be blank.
  template <class Record>
  void unpack(std::size_t slot, Record& into) const;

private:
  shared_bytes bytes_;
};

}  // namespace greenroom
