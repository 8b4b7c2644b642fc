#pragma once

#include <random>
#include <string>

namespace greenroom {

/// Bytes that do not compress. The same seed gives the same ones.
inline std::string random_bytes(std::size_t size, unsigned seed) {
  std::mt19937 random{seed};
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

/// The same in printable ASCII that needs no escape, which compresses by a quarter.
inline std::string random_text(std::size_t size, unsigned seed) {
  std::string text = random_bytes(size, seed);
  for (char& letter : text) {
    letter = static_cast<char>('0' + (letter & 63));
    if (letter == '\\') letter = 'z';
  }
  return text;
}

}  // namespace greenroom
