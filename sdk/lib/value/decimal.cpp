#include <tuple>

#include <hame/base/text.hpp>
#include <hame/value/decimal.hpp>

namespace hame {

Decimal::Decimal(std::string_view text) {
  bool after_point = false;
  size_t i = text.starts_with('-') ? 1 : 0;
  for (; i < text.size() && text[i] != 'e' && text[i] != 'E'; ++i) {
    if (text[i] == '.') {
      after_point = true;
    } else if (text[i] != '0' || !digits.empty()) {
      digits += text[i];
      exponent += after_point ? 0 : 1;
    } else {
      exponent -= after_point ? 1 : 0;
    }
  }
  if (i + 1 < text.size()) {
    int32_t power = text[i + 1] == '-' ? INT32_MIN : INT32_MAX;  // kept if it does not fit
    std::from_chars(text.data() + i + (text[i + 1] == '+' ? 2 : 1), text.data() + text.size(),
                    power);
    exponent += power;
  }
  digits.resize(digits.find_last_not_of('0') + 1);
  if (digits.empty()) {
    exponent = 0;
  } else {
    sign = text.starts_with('-') ? -1 : 1;
  }
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  if (sign != other.sign) {
    return sign <=> other.sign;
  }
  const auto own = std::tie(exponent, digits);
  const auto others = std::tie(other.exponent, other.digits);
  return sign < 0 ? others <=> own : own <=> others;
}

bool is_json_number(std::string_view text) {
  size_t i = 0;
  const auto skip = [&](char one, char other) {
    const bool found = i < text.size() && (text[i] == one || text[i] == other);
    i += found ? 1 : 0;
    return found;
  };
  const auto skip_digits = [&] {
    const size_t start = i;
    while (i < text.size() && is_digit(text[i])) {
      ++i;
    }
    return i > start;
  };
  skip('-', '-');
  if ((!skip('0', '0') && !skip_digits()) || (skip('.', '.') && !skip_digits())) {
    return false;
  }
  if (skip('e', 'E')) {
    skip('+', '-');
    return skip_digits() && i == text.size();
  }
  return i == text.size();
}

std::optional<int64_t> integer_in(Value value) {
  const std::string_view text = value.text();
  int64_t integer = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), integer);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(integer)
                                                                  : std::nullopt;
}

}  // namespace hame
