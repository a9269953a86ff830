// Exact arithmetic facts about a JSON number's text, however many digits it has.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <hame/value.hpp>

namespace hame {

// The number is sign * 0.DIGITS * 10^exponent. Equal numbers have equal fields.
struct Decimal {
  int sign = 0;
  int64_t exponent = 0;
  std::string digits;

  // `text` must be a JSON number.
  explicit Decimal(std::string_view text);

  bool is_integer() const { return exponent >= std::ssize(digits); }

  bool operator==(const Decimal&) const = default;
  std::strong_ordering operator<=>(const Decimal& other) const;
};

bool is_json_number(std::string_view text);

// A number, or a string of digits, that is written as an integer and fits.
std::optional<int64_t> integer_in(Value value);

}  // namespace hame
