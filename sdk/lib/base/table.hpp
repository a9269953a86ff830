// Columns for a terminal.
#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <hame/base/text.hpp>

namespace hame {

using TableRows = std::vector<std::vector<std::string>>;

inline void print_table(const TableRows& rows, std::string_view indent = "") {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i) {
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += fmt::format("{:<{}}  ", printable(row[i]), widths[i]);
    }
    fmt::print("{}{}\n", indent, line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace hame
