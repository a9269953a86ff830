#include <algorithm>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/behavior/path.hpp>
#include <hame/value/decimal.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

Value item_at(Value array, int64_t index) {
  const int64_t position = index < 0 ? index + static_cast<int64_t>(array.size()) : index;
  return array.is_array() && position >= 0 ? array.at(static_cast<size_t>(position)) : Value();
}

Value look_up(Value container, Value key) {
  if (container.is_object()) {
    return container[key];
  }
  const auto index = integer_in(key);
  return index ? item_at(container, *index) : Value();
}

Value take_step(Value from, Step step, const Blackboard& board) {
  switch (step.type) {
    case Step::Type::key:
      return look_up(from.decoded(), board.values()[static_cast<ValueId>(step.operand)]);
    case Step::Type::index:
      return item_at(from.decoded(), step.operand);
    default:
      return look_up(from.decoded(), board[static_cast<Slot>(step.operand)]);
  }
}

// Follows the steps before the first wildcard, and leaves the others in `steps`.
Value follow_plain(Value value, std::span<const Step>& steps, const Blackboard& board) {
  for (; value && !steps.empty() && !steps.front().is_wildcard(); steps = steps.subspan(1)) {
    value = take_step(value, steps.front(), board);
  }
  return value;
}

void gather(Value value, std::span<const Step> steps, const Blackboard& board,
            std::vector<Value>& found) {
  value = follow_plain(value, steps, board);
  if (value && steps.empty()) {
    found.push_back(value);
    return;
  }
  value = value.decoded();
  for (size_t i = 0; i < value.size(); ++i) {
    gather(steps.front().type == Step::Type::each ? value.at(i) : value.key_at(i),
           steps.subspan(1), board, found);
  }
}

// The length of the JSON string that `text` starts with, if `]` follows it; otherwise 0.
size_t quoted_length(std::string_view text) {
  for (size_t i = 1; text.starts_with('"') && i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == '"') {
      return text.substr(i + 1).starts_with(']') ? i + 1 : 0;
    }
  }
  return 0;
}

Step bracket_step(std::string_view inside, Names& names, Values values) {
  if (inside == "*" || inside == "~") {
    return {inside == "*" ? Step::Type::each : Step::Type::each_key};
  }
  if (inside.starts_with('$')) {
    return {Step::Type::variable, names.slot(inside.substr(1))};
  }
  if (const auto index = integer_in(values.string(inside))) {
    return Step::index(*index);
  }
  const Value quoted = inside.starts_with('"') ? values.try_parse(inside) : Value();
  return Step::key(quoted ? quoted : values.string(trim(inside, "\"'")));
}

}  // namespace

Value follow(Value start, std::span<const Step> steps, const Blackboard& board) {
  const Value reached = follow_plain(start, steps, board);
  if (!reached || steps.empty()) {
    return reached;
  }
  if (!reached.decoded().is_container()) {
    return {};
  }
  std::vector<Value> found;
  gather(reached, steps, board, found);
  return board.values().array(found);
}

Path parse_path(std::string_view text, Names& names, Values values) {
  const size_t root_length = std::min(text.find_first_of(".[]"), text.size());
  if (names.find(text) != no_slot || root_length == 0) {
    return {names.slot(text)};
  }
  Path path{names.slot(text.substr(0, root_length))};
  for (text.remove_prefix(root_length); !text.empty();) {
    size_t length = std::min(text.find_first_of(".[]"), text.size());
    const size_t close = text.starts_with('[') ? text.find(']', 1 + quoted_length(text.substr(1)))
                                               : std::string_view::npos;
    if (length > 0) {
      path.steps.push_back(Step::key(values.string(text.substr(0, length))));
    } else if (close != std::string_view::npos) {
      path.steps.push_back(bracket_step(trim(text.substr(1, close - 1)), names, values));
      length = close + 1;
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return path;
}

void write_key_step(std::string& out, std::string_view key) {
  const auto is_bare = [](char c) { return is_word_character(c) || c == '_' || c == '-'; };
  if (!key.empty() && std::ranges::all_of(key, is_bare)) {
    out.append(".").append(key);
  } else {
    write_json_string(out.append("["), key);
    out += ']';
  }
}

std::string to_string(const Path& path, const Names& names, Values values) {
  std::string text = path.root == no_slot ? "" : names[path.root];
  for (const Step step : path.steps) {
    if (step.type == Step::Type::key) {
      write_key_step(text, values[static_cast<ValueId>(step.operand)].text());
    } else if (step.type == Step::Type::index) {
      text += fmt::format("[{}]", step.operand);
    } else if (step.type == Step::Type::variable) {
      text += fmt::format("[${}]", names[static_cast<Slot>(step.operand)]);
    } else {
      text += step.type == Step::Type::each ? "[*]" : "[~]";
    }
  }
  return text;
}

}  // namespace hame
