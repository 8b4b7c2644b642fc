#pragma once

#include <string>
#include <vector>

namespace greenroom {

/// Rows in aligned columns, for a person to read.
class text_table {
public:
  explicit text_table(std::vector<std::string> headings);

  /// Takes one cell for each heading. A control character becomes '?', so that a name which a
  /// client chose cannot steer the terminal.
  void add(std::vector<std::string> cells);

  /// Each line ends in a newline. A column whose cells all start with a digit, or are "-", is
  /// aligned to the right.
  [[nodiscard]] std::string to_string() const;

private:
  std::vector<std::vector<std::string>> rows_;  ///< The headings come first.
};

}  // namespace greenroom
