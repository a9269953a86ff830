#include <nlohmann/json.hpp>

#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "fuzz.hpp"

// Holds the table's reader and writer against another library's.
void hame::fuzzing::fuzz(std::string_view input) {
  ValueTable table;
  const Value value = table.try_parse(input);
  require(table.is_json(input, 0) == static_cast<bool>(value), "checking and parsing agree");
  if (value) {
    require(table.parse(to_pretty_json(value)).id() == value.id(), "it is read back");
    const ValueTable other;
    ValueId copy = value.id();
    other.copy_from(table, {&copy, 1});
    require(other.parse(input).id() == copy, "a copy is the same value");
  }
  // The other library passes over a BOM, stops at a NUL, and takes any depth.
  if (input.size() > 1000 || input.starts_with('\xEF') || input.contains('\0')) {
    return;
  }
  const auto theirs = nlohmann::json::parse(input, nullptr, false);
  if (!theirs.is_discarded()) {
    require(value && nlohmann::json::parse(to_json(value)) == theirs, "both read the same");
  } else if (value && input.find_first_of("NIueE") == std::string_view::npos) {
    require(input.size() > 300,
            "only NaN, Infinity, half a character or a huge number is taken besides");
  }
}
