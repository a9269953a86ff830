#include <array>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/front_matter.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

bool is_fence(std::string_view line) {
  return line.starts_with("---") && trim(line) == "---";
}

bool starts_field(std::string_view line) {
  const std::string_view key = line.substr(0, line.find(':'));
  return key != line && !key.empty() && key.find_first_of(" \t#") == std::string_view::npos;
}

// Such as the examples in a description, which often have lines like `user: "..."` of their own.
bool is_loose_text(std::string_view line) {
  return !line.empty() && line.find_first_of(" \t#-") != 0;
}

bool starts_known_field(std::string_view line) {
  return contains(std::array{"name", "tools", "disallowedTools", "allowed-tools", "model", "color",
                             "license", "metadata", "version", "skills", "permissionMode", "hooks",
                             "argument-hint", "compatibility"},
                  line.substr(0, line.find(':')));
}

std::string unfolded(std::string_view value) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(value, "\n")) {
    lines.push_back(trim(line));
  }
  return std::string(trim(fmt::to_string(fmt::join(lines, " "))));
}

}  // namespace

std::optional<FrontMatter> FrontMatter::of(std::string_view text) {
  const auto lines = lines_of(text);
  const auto opening =
      std::ranges::find_if(lines, [](std::string_view line) { return !trim(line).empty(); });
  if (opening == lines.end() || !is_fence(*opening)) {
    return std::nullopt;
  }
  constexpr ptrdiff_t most_lines = 1000;
  const auto closing = std::find_if(opening + 1, lines.end(), is_fence);
  if (closing == lines.end() || closing - (opening + 1) > most_lines) {
    return std::nullopt;
  }
  FrontMatter matter(closing + 1 == lines.end()
                         ? ""
                         : text.substr(static_cast<size_t>(closing[1].data() - text.data())));
  for (auto first = std::find_if(opening + 1, closing, starts_field); first != closing;) {
    auto next = std::find_if(first + 1, closing, starts_field);
    const bool runs_on =
        first->starts_with("description:") && std::any_of(first + 1, next, is_loose_text);
    next = runs_on ? std::find_if(next, closing, starts_known_field) : next;
    matter.add(std::string(first->begin(), next->begin()), runs_on,
               1 + static_cast<int>(first - lines.begin()));
    first = next;
  }
  return matter;
}

void FrontMatter::add(const std::string& source, bool is_text, int line) {
  const std::string key(trim(source.substr(0, source.find(':')), "\"'"));
  if (fields_[key].line > 0) {
    broken_lines.push_back(line);
    return;
  }
  Element field;
  try {
    const Element parsed = parse_yaml(source);
    field = parsed.children.size() == 1 ? parsed[key] : Element();
  } catch (const SyntaxError&) {
    field = Element();
  }
  const bool is_yaml = !is_text && field.type != Element::Type::absent;
  field.key = key;
  field.line = line;
  fields_.children.push_back(field);
  sources_.push_back(source);
  // A description in brackets, or one whose second line has a colon, is still text.
  if (!is_yaml || (key == "description" && field && !field.is_scalar())) {
    broken_lines.push_back(line);
    set(key, unfolded(source.substr(source.find(':') + 1)));
  }
}

void FrontMatter::set(const std::string& key, const std::string& text) {
  auto& fields = fields_.children;
  const auto index =
      static_cast<size_t>(std::ranges::find(fields, key, &Element::key) - fields.begin());
  fields.resize(std::max(fields.size(), index + 1));
  sources_.resize(fields.size());
  fields[index] = {Element::Type::scalar, std::max(fields[index].line, 1), key, text};
  sources_[index] = key + ": ";
  write_json_string(sources_[index], text);
  sources_[index] += '\n';
}

std::string FrontMatter::text() const {
  return fmt::format("---\n{}---\n{}", fmt::join(sources_, ""), body);
}

}  // namespace hame
