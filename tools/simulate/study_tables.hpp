#pragma once

// A study's tables, which the terminal and the report share.

#include <span>
#include <string>
#include <vector>

#include "tools/simulate/study.hpp"

namespace greenroom {

/// Cells for a table, the headings first.
using table_rows = std::vector<std::vector<std::string>>;

/// A figure to a row, and a run to a column, with the change where there are two. Here and below,
/// a figure that says nothing of any run is left out.
[[nodiscard]] table_rows comparison_rows(const study& done, const std::string& mode);
[[nodiscard]] table_rows sweep_rows(const study& done, const std::string& mode);

/// A row for each role, or size of party, in each trial. `heading` is that of the column that names
/// the trial, which a lone one lacks. Only the headings, where the mode has no roles or no parties.
[[nodiscard]] table_rows role_rows(std::span<const trial> trials, const std::string& heading);
[[nodiscard]] table_rows party_rows(std::span<const trial> trials, const std::string& heading);

/// The tables of the comparison and of the sweep, each after an empty line.
[[nodiscard]] std::string trials_as_text(const study& done);

}  // namespace greenroom
