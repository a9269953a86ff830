#include <algorithm>
#include <sstream>

#include <hame/document/element.hpp>
#include <hame/document/json.hpp>

namespace hame {

std::string as_utf8(std::string_view bytes) {
  const bool is_ascii = std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; });
  return is_ascii ? std::string(bytes) : Json::parse(compact(bytes)).get<std::string>();
}

Element parse_json(std::string_view text) {
  constexpr size_t most_values = 1'000'000;
  using Event = Json::parse_event_t;
  std::istringstream stream{std::string(text)};
  size_t counted = 0;
  size_t values = 0;
  int line = 1;
  // The parser may be one character past a token, and that one may be a line end.
  const auto line_now = [&] {
    const auto read = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    for (; counted + 1 < static_cast<size_t>(read); ++counted) {
      line += text[counted] == '\n' ? 1 : 0;
    }
    return line;
  };
  std::vector<Element> open{{Element::Type::list}};
  Element next;
  const auto visit = [&](int depth, Event event, const Json& json) {
    if (static_cast<size_t>(depth) > most_document_depth) {
      throw SyntaxError(line_now(), "it is nested too deep: over 64 levels");
    }
    if (values > most_values) {
      throw SyntaxError(line_now(), "it has over 1,000,000 values");
    }
    if (event == Event::object_end || event == Event::array_end) {
      next = std::move(open.back());
      open.pop_back();
    } else if (next.line == 0) {
      next.line = line_now();
    }
    if (event == Event::key) {
      next.key = json.get<std::string>();
    } else if (event == Event::object_start || event == Event::array_start) {
      next.type = event == Event::object_start ? Element::Type::map : Element::Type::list;
      open.push_back(std::exchange(next, {}));
    } else {
      if (event == Event::value) {
        next.type = json.is_null() ? Element::Type::null : Element::Type::scalar;
        next.quoted = json.is_string();
        next.text = next.quoted ? json.get<std::string>() : json.dump();
      }
      open.back().children.push_back(std::exchange(next, {}));
      ++values;
      return false;  // the parser would go through all that it keeps, at the end of each object
    }
    return true;
  };
  try {
    std::ignore = Json::parse(stream, visit, true, true);
  } catch (const Json::exception& error) {
    // What follows the dash is the cause. The text that was last read may be a credential.
    std::string cause = error.what();
    cause.erase(0, cause.contains(" - ") ? cause.find(" - ") + 3 : 0);
    throw SyntaxError(line_now(), cause.substr(0, cause.find("; last read")));
  }
  return std::move(open.front().children.front());
}

}  // namespace hame
