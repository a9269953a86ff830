// Skills and delegates.
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/front_matter.hpp>
#include <hame/harness/parts.hpp>

namespace hame {
namespace {

constexpr size_t longest_name = 64;
constexpr size_t longest_description = 1024;

// Nothing unless it has a description, without which most hosts pass a file over.
std::optional<FrontMatter> read_front_matter(const SourceFile& file) {
  const auto text = file.text();
  if (!text) {
    return std::nullopt;
  }
  auto matter = FrontMatter::of(*text);
  if (!matter) {
    file.fail(1,
              "the front matter is missing; start with `name:` and `description:` lines, "
              "between two lines of `---` that have at most 1,000 lines between them");
    return std::nullopt;
  }
  for (const int line : matter->broken_lines) {
    file.warn(line, "this field is not valid YAML, and was read as plain text; put it in quotes");
  }
  if (const Element& description = (*matter)["description"]; trim(description.text).empty()) {
    file.fail(description.line, "`description` is missing; say there when to use this");
  }
  for (const std::string_view reference : {root_reference, {"${CLAUDE_PLUGIN_ROOT}"}}) {
    matter->body = replaced(matter->body, reference, file.root().native());
  }
  return matter;
}

std::string cut_to_characters(std::string_view text, size_t most) {
  size_t count = 0;
  const auto is_past_limit = [&](unsigned char c) { return (c & 0xc0) != 0x80 && ++count > most; };
  return {text.begin(), std::ranges::find_if(text, is_past_limit)};
}

// From a list, or from names with commas. None for `*`.
std::vector<std::string> tool_names(const Element& field) {
  std::vector<std::string> names;
  for (const std::string_view name : split(field.text, ",")) {
    names.emplace_back(trim(name));
  }
  std::ranges::transform(field.children, std::back_inserter(names), &Element::text);
  return contains(names, "*") ? std::vector<std::string>() : names;
}

}  // namespace

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.size() <= longest_name && name.front() != '-' &&
         std::ranges::all_of(name, [](char c) { return is_lower(c) || is_digit(c) || c == '-'; });
}

Skill read_skill(const SourceFile& file, const std::string& name) {
  auto matter = read_front_matter(file);
  if (!matter) {
    return {};
  }
  if (const Element& own = (*matter)["name"]; own.text != name) {
    file.warn(own.line, fmt::format("`name` is not the folder's, so sessions get the skill as "
                                    "`{0}`; write `name: {0}`",
                                    name));
  } else if (!is_plain_name(name)) {
    file.warn(own.line, "a skill's name should be at most 64 lower-case letters, digits and `-`");
  }
  const Element written = (*matter)["description"];
  const std::string description = cut_to_characters(trim(written.text), longest_description);
  if (description != trim(written.text)) {
    file.warn(written.line, "sessions get only the first 1,024 characters of a description");
  }
  matter->set("name", name);
  matter->set("description", description);
  return {description, matter->text()};
}

Delegate read_delegate(const SourceFile& file, const std::string& name) {
  const auto matter = read_front_matter(file);
  if (!matter) {
    return {name};
  }
  if (const Element& own = (*matter)["name"]; own.text != name) {
    file.fail(own.line, fmt::format("`name` must be the file's; write `name: {}`", name));
  } else if (!is_plain_name(replaced(name, "_", "-"))) {
    file.fail(own.line, "a delegate's name must be lower-case letters, digits, `-` and `_`");
  }
  if (trim(matter->body).empty()) {
    file.fail(1, "the delegate has no prompt; write it below the front matter");
  }
  Delegate delegate{name,
                    std::string(trim((*matter)["description"].text)),
                    matter->body,
                    {},
                    (*matter)["model"].text};
  delegate.tools = tool_names((*matter)["tools"]);
  // Not every host can deny a tool, so what is left is listed.
  if (const auto denied = tool_names((*matter)["disallowedTools"]); !denied.empty()) {
    if (delegate.tools.empty()) {
      delegate.tools = {"Bash", "Read",     "Write",     "Edit", "Glob",
                        "Grep", "WebFetch", "WebSearch", "Skill"};
    }
    std::erase_if(delegate.tools, [&](const std::string& tool) { return contains(denied, tool); });
    if (delegate.tools.empty()) {
      file.fail((*matter)["disallowedTools"].line, "this leaves the delegate no tool; allow one");
    }
  }
  return delegate;
}

}  // namespace hame
