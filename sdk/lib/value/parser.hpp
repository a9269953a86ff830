// Reads JSON text bottom up with simdjson On-Demand, whose raw tokens keep a number's digits.
// For the table's use; everything else parses through `Values`.
#pragma once

#include <re2/re2.h>
#include <simdjson.h>

#include <hame/base/text.hpp>
#include <hame/value/decimal.hpp>

namespace hame {

class JsonParser {
 public:
  static constexpr size_t deepest = 512;

  // `builder.add(kind, data, size)` is given each value in the form of hame_value, and names it.
  template <class Builder>
  ValueId parse(std::string_view json, Builder& builder) {
    // On-Demand treats a lone scalar specially, so the text becomes an array's only item.
    text_.reserve(json.size() + 2 + simdjson::SIMDJSON_PADDING);
    text_.assign("[").append(json).append("]");
    try {
      return parse_text(builder);
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::STRING_ERROR && replace_lone_surrogates()) {
        return parse(std::string(text_, 1, text_.size() - 2), builder);
      }
      throw Error(describe(error.error()));
    }
  }

 private:
  template <class Builder>
  ValueId parse_text(Builder& builder) {
    pending_.clear();
    simdjson::ondemand::document document =
        parser_.iterate(text_.data(), text_.size(), text_.capacity());
    for (auto item : document.get_array()) {
      const ValueId id = read(item.value(), builder, 0);
      pending_.push_back(id);
    }
    const bool at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    if (pending_.size() != 1 || !at_end) {
      throw Error(pending_.empty() && at_end ? "there is no JSON value"
                                             : "there is text after the JSON value");
    }
    return pending_.front();
  }

  template <class Builder>
  ValueId read(simdjson::ondemand::value value, Builder& builder, size_t depth) {
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
      const std::string_view text = value.get_string();
      return builder.add(Kind::string, text.data(), text.size());
    }
    if (!token.starts_with('{') && !token.starts_with('[')) {
      const auto [kind, text] = classify(token);
      return builder.add(kind, text.data(), text.size());
    }
    if (depth == deepest) {
      throw Error("values are nested more than " + std::to_string(deepest) + " deep");
    }
    const size_t first = pending_.size();
    const Kind kind = token.starts_with('{') ? Kind::object : Kind::array;
    if (kind == Kind::object) {
      for (auto member : value.get_object()) {
        const std::string_view key = member.unescaped_key();
        pending_.push_back(builder.add(Kind::string, key.data(), key.size()));
        const ValueId id = read(member.value().value(), builder, depth + 1);
        pending_.push_back(id);
      }
    } else {
      for (auto item : value.get_array()) {
        const ValueId id = read(item.value(), builder, depth + 1);
        pending_.push_back(id);
      }
    }
    const ValueId id = builder.add(kind, pending_.data() + first, pending_.size() - first);
    pending_.resize(first);
    return id;
  }

  static std::pair<Kind, std::string_view> classify(std::string_view token) {
    while (!token.empty() && std::strchr(" \t\r\n", token.back()) && token.back() != '\0') {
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
    const RE2 escape(
        R"((?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\.)");
    bool replaced = false;
    re2::StringPiece rest(text_);
    for (re2::StringPiece lone; RE2::FindAndConsume(&rest, escape, &lone);) {
      if (!lone.empty()) {
        text_.replace(static_cast<size_t>(lone.data() - text_.data()), lone.size(), "\\ufffd");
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
  std::vector<ValueId> pending_;
};

}  // namespace hame
