#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include <hame/value/json.hpp>

namespace hame {
namespace {

constexpr int compact = -1;

// Eight bytes at a time. A byte that is below a bound borrows when the bound is subtracted.
bool needs_escape(uint64_t bytes) {
  constexpr uint64_t ones = 0x0101010101010101;
  const auto any_below = [](uint64_t each, uint64_t bound) {
    return (each - bound * ones) & ~each;
  };
  return ((any_below(bytes, ' ') | any_below(bytes ^ '"' * ones, 1) |
           any_below(bytes ^ '\\' * ones, 1)) &
          0x80 * ones) != 0;
}

template <class Word>
uint64_t word_at(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// How many bytes from the start need no escape.
size_t count_plain(std::string_view text) {
  const char* start = text.data();
  size_t count = 0;
  while (count + 8 < text.size() && !needs_escape(word_at<uint64_t>(start + count))) {
    count += 8;
  }
  // The last bytes are read in one go too, with some of them twice.
  if (count + 8 >= text.size() && text.size() >= 4) {
    const size_t last = text.size() - 4;
    if (!needs_escape(word_at<uint32_t>(start + last) << 32 |
                      word_at<uint32_t>(start + std::min(count, last)))) {
      return text.size();
    }
  }
  constexpr uint64_t seven_spaces = 0x2020202020202000;
  while (count < text.size() && !needs_escape(seven_spaces | word_at<uint8_t>(start + count))) {
    ++count;
  }
  return count;
}

// Appends to a string through a buffer, whose room costs one comparison to check.
class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  void write(Value value, int depth) {
    if (value.is_string()) {
      write_string(value.text());
      return;
    }
    if (!value.is_container()) {
      put(value ? value.text() : "null");
      return;
    }
    const bool is_object = value.is_object();
    const size_t size = value.size();
    const int inner = depth == compact ? compact : depth + 1;
    put(is_object ? '{' : '[');
    for (size_t i = 0; i < size; ++i) {
      if (i > 0) {
        put(',');
      }
      start_line(inner);
      if (is_object) {
        write_string(value.key_at(i).text());
        put(':');
        if (depth != compact) {
          put(' ');
        }
      }
      write(value.at(i), inner);
    }
    if (size > 0) {
      start_line(depth);
    }
    put(is_object ? '}' : ']');
  }

  void write_string(std::string_view text) {
    put('"');
    for (;;) {
      const size_t plain = count_plain(text);
      put(text.substr(0, plain));
      if (plain == text.size()) {
        break;
      }
      put_escaped(text[plain]);
      text.remove_prefix(plain + 1);
    }
    put('"');
  }

  void flush() { out_.append(buffer_.data(), std::exchange(size_, 0)); }

 private:
  void put(char c) {
    if (size_ == buffer_.size()) {
      flush();
    }
    buffer_[size_++] = c;
  }

  void put(std::string_view text) {
    if (text.size() > buffer_.size() - size_) {
      flush();
      out_.append(text);
    } else {
      size_ += text.copy(buffer_.data() + size_, text.size());
    }
  }

  void put_escaped(char c) {
    const char name = c == '\n' ? 'n' : c == '\r' ? 'r' : c == '\t' ? 't' : c;
    put('\\');
    if (name >= ' ') {
      put(name);
    } else {
      put(fmt::format("u{:04x}", static_cast<int>(c)));
    }
  }

  void start_line(int depth) {
    if (depth != compact) {
      put('\n');
      for (int level = 0; level < depth; ++level) {
        put("  ");
      }
    }
  }

  std::string& out_;
  size_t size_ = 0;
  std::array<char, 4096> buffer_;
};

void write_value(std::string& out, Value value, int depth) {
  Writer writer(out);
  writer.write(value, depth);
  writer.flush();
}

}  // namespace

void write_json_string(std::string& out, std::string_view text) {
  Writer writer(out);
  writer.write_string(text);
  writer.flush();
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
