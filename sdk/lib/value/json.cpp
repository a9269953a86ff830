#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/format.h>

#include <hame/value/json.hpp>

namespace hame {
namespace {

constexpr int compact = -1;

constexpr auto needs_escape = [] {
  std::array<bool, 256> table{};
  std::fill_n(table.begin(), 0x20, true);
  table['"'] = table['\\'] = true;
  return table;
}();

void write_escape(std::string& out, char c) {
  constexpr std::string_view plain = "\"\\\n\r\t";
  if (const size_t which = plain.find(c); which != std::string_view::npos) {
    out += '\\';
    out += "\"\\nrt"[which];
  } else {
    fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<int>(c));
  }
}

void start_line(std::string& out, int depth) {
  if (depth != compact) {
    out.append("\n").append(2 * static_cast<size_t>(depth), ' ');
  }
}

void write_value(std::string& out, Value value, int depth) {
  if (value.is_string()) {
    write_json_string(out, value.text());
    return;
  }
  if (!value.is_container()) {
    out += value ? value.text() : "null";
    return;
  }
  const bool is_object = value.is_object();
  const size_t size = value.size();
  const int inner = depth == compact ? compact : depth + 1;
  out += is_object ? '{' : '[';
  for (size_t i = 0; i < size; ++i) {
    if (i > 0) {
      out += ',';
    }
    start_line(out, inner);
    if (is_object) {
      write_json_string(out, value.key_at(i).text());
      out += ':';
      if (depth != compact) {
        out += ' ';
      }
    }
    write_value(out, value.at(i), inner);
  }
  if (size > 0) {
    start_line(out, depth);
  }
  out += is_object ? '}' : ']';
}

}  // namespace

void write_json_string(std::string& out, std::string_view text) {
  const auto is_special = [](char c) { return needs_escape[static_cast<unsigned char>(c)]; };
  out += '"';
  for (auto rest = text.begin();; ++rest) {
    const auto special = std::find_if(rest, text.end(), is_special);
    out += std::string_view(rest, special);
    if (special == text.end()) {
      break;
    }
    write_escape(out, *special);
    rest = special;
  }
  out += '"';
}

void write_json(std::string& out, Value value) {
  write_value(out, value, compact);
}

std::string to_json(Value value) {
  std::string out;
  write_json(out, value);
  return out;
}

std::string to_pretty_json(Value value) {
  std::string out;
  write_value(out, value, 0);
  return out;
}

void print_json(Value value) {
  fmt::print("{}\n", to_pretty_json(value));
}

std::string to_text(Value value) {
  return value.is_string() ? value.str() : to_json(value);
}

std::string_view type_name(Value value) {
  switch (value.kind()) {
    case Kind::boolean:
      return "boolean";
    case Kind::number:
      return value.text().find_first_of(".eE") == std::string_view::npos ? "integer" : "number";
    case Kind::string:
      return "string";
    case Kind::array:
      return "array";
    case Kind::object:
      return "object";
    default:
      return "null";
  }
}

}  // namespace hame
