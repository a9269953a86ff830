// Reads JSON text bottom up with simdjson On-Demand, whose raw tokens keep a number's digits.
// For the table's use; everything else parses through `Values`.
#pragma once

#include <simdjson.h>

#include <hame/base/text.hpp>
#include <hame/value/decimal.hpp>

namespace hame {

class JsonParser {
 public:
  static constexpr size_t deepest = 512;

  // After `start()`, the builder gets `add_scalar(kind, text)` for each key and scalar, and
  // `close(kind, size)` after a container's keys and items, which its size counts.
  template <class Builder>
  void parse(std::string_view json, Builder& builder, size_t depth = 0) {
    // On-Demand treats a lone scalar specially, so the text becomes an array's only item.
    text_.reserve(json.size() + 2 + simdjson::SIMDJSON_PADDING);
    text_.assign("[").append(json).append("]");
    builder.start();
    backslash_ = text_.data();
    try {
      parse_text(builder, depth);
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() != simdjson::STRING_ERROR || !replace_lone_surrogates()) {
        throw Error(describe(error.error()));
      }
      parse(std::string(text_, 1, text_.size() - 2), builder, depth);
    }
  }

 private:
  template <class Builder>
  void parse_text(Builder& builder, size_t depth) {
    simdjson::ondemand::document document =
        parser_.iterate(text_.data(), text_.size(), text_.capacity());
    size_t count = 0;
    for (auto item : document.get_array()) {
      read(item.value(), builder, depth);
      ++count;
    }
    const bool at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    if (count != 1 || !at_end) {
      throw Error(count == 0 && at_end ? "there is no JSON value"
                                       : "there is text after the JSON value");
    }
  }

  template <class Builder>
  void read(simdjson::ondemand::value value, Builder& builder, size_t depth) {
    const std::string_view token = value.raw_json_token();
    size_t size = 0;
    if (token.starts_with('"')) {
      builder.add_scalar(Kind::string, take_string(value, token));
    } else if (!token.starts_with('{') && !token.starts_with('[')) {
      const auto [kind, text] = classify(token);
      builder.add_scalar(kind, text);
    } else if (depth == deepest) {
      throw Error("values are nested more than " + std::to_string(deepest) + " deep");
    } else if (token.starts_with('{')) {
      for (simdjson::ondemand::field member : value.get_object()) {
        const std::string_view raw = between_quotes(
            member.key().raw(), std::to_address(member.value().raw_json_token().begin()));
        builder.add_scalar(Kind::string,
                           has_escape(raw) ? std::string_view(member.unescaped_key()) : raw);
        read(member.value(), builder, depth + 1);
        size += 2;
      }
      builder.close(Kind::object, size);
    } else {
      for (auto item : value.get_array()) {
        read(item.value(), builder, depth + 1);
        ++size;
      }
      builder.close(Kind::array, size);
    }
  }

  // It must be taken: simdjson skips an untaken string before a colon, and all that follows it.
  std::string_view take_string(simdjson::ondemand::value value, std::string_view token) {
    const std::string_view raw = between_quotes(token.data() + 1, token.data() + token.size());
    if (has_escape(raw)) {
      return value.get_string();
    }
    return {value.get_raw_json_string().value().raw(), raw.size()};
  }

  // From a string's start to its closing quote, which is the last one before the next token.
  static std::string_view between_quotes(const char* start, const char* next_token) {
    const char* quote = next_token - 1;
    while (*quote != '"') {
      --quote;
    }
    return {start, quote};
  }

  // Most strings have none, and are used where they stand. They must be asked about in order.
  bool has_escape(std::string_view raw) {
    if (backslash_ < raw.data()) {
      const size_t at = text_.find('\\', static_cast<size_t>(raw.data() - text_.data()));
      backslash_ = text_.data() + std::min(at, text_.size());
    }
    return backslash_ < raw.data() + raw.size();
  }

  static std::pair<Kind, std::string_view> classify(std::string_view token) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!token.empty() && is_blank(token.back())) {
      token.remove_suffix(1);
    }
    if (is_json_number(token)) {
      return {Kind::number, token};
    }
    if (token == "true" || token == "false") {
      return {Kind::boolean, token};
    }
    // Python's logger writes the last three, for which JSON has nothing closer than null.
    if (token == "null" || token == "NaN" || token == "Infinity" || token == "-Infinity") {
      return {Kind::null, "null"};
    }
    throw Error("a value is missing, or a word is not in double quotes");
  }

  // Python writes half of a character when it cuts text short. UTF-8 cannot hold that.
  bool replace_lone_surrogates() {
    // The six bits that tell the halves apart, of the \uXXXX at this place.
    const auto top_bits_at = [&](size_t at) {
      unsigned code = 0;
      if (at + 6 <= text_.size() && text_.compare(at, 2, "\\u") == 0) {
        std::from_chars(&text_[at + 2], &text_[at + 2] + 4, code, 16);
      }
      return code & 0xfc00;
    };
    bool replaced = false;
    for (size_t at = 0; (at = text_.find('\\', at)) != std::string::npos; at += 2) {
      const unsigned bits = top_bits_at(at);
      if (bits == 0xd800 && top_bits_at(at + 6) == 0xdc00) {
        at += 6;
      } else if (bits == 0xd800 || bits == 0xdc00) {
        text_.replace(at, 6, "\\ufffd");
        replaced = true;
      }
    }
    return replaced;
  }

  static std::string describe(simdjson::error_code code) {
    switch (code) {
      case simdjson::UTF8_ERROR:
        return "the text is not UTF-8";
      case simdjson::UNCLOSED_STRING:
        return "a string is not closed";
      case simdjson::UNESCAPED_CHARS:
        return "a string holds a tab, a line break or another control character that is not "
               "escaped";
      case simdjson::STRING_ERROR:
        return "a string holds a backslash that is not a JSON escape";
      default:
        return "a bracket, comma, colon or double quote is missing or out of place";
    }
  }

  simdjson::ondemand::parser parser_;
  std::string text_;
  const char* backslash_ = nullptr;  // the next one in `text_`, or else its end
};

}  // namespace hame
