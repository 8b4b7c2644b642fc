#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace greenroom {

/// Text that stays text, in an element or in a quoted attribute.
[[nodiscard]] std::string html_text(std::string_view text);

/// The first row has the headings. Every cell is text. A column of figures is aligned to the right.
/// On a phone, each row of a table with many columns becomes a card.
[[nodiscard]] std::string html_table(const std::vector<std::vector<std::string>>& rows);

/// A whole page around `body`, in light and dark, that runs no script and loads nothing.
[[nodiscard]] std::string html_page(std::string_view title, std::string_view body);

}  // namespace greenroom
