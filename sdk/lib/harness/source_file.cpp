#include <set>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/source_file.hpp>

namespace hame {
namespace {

constexpr size_t largest_file = size_t{1} << 20;

std::string why_absent(const fs::path& path) {
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(path.parent_path(), absent)) {
    const std::string name = entry.path().filename();
    if (name != path.filename() &&
        replaced(lower(name), ".yml", ".yaml") == lower(path.filename().native())) {
      return fmt::format("there is no such file; rename {} to it", name);
    }
  }
  return "there is no such file; write it";
}

}  // namespace

bool stays_within(const fs::path& path, const fs::path& root) {
  std::error_code loops;
  return is_within(fs::weakly_canonical(path, loops), root);
}

void SourceFile::fail(int line, const std::string& message) const {
  findings_.push_back({true, name_, std::max(line, 1), message});
}

void SourceFile::warn(int line, const std::string& message) const {
  findings_.push_back({false, name_, std::max(line, 1), message});
}

std::optional<std::string> SourceFile::text() const {
  const fs::path path = root_ / name_;
  if (!stays_within(path, root_)) {
    return std::nullopt;  // the link is reported where the folder is listed
  }
  if (!fs::is_regular_file(path)) {
    fail(1, why_absent(path));
    return std::nullopt;
  }
  const std::string bytes = read_file(path, largest_file + 1);
  if (bytes.size() > largest_file || bytes.contains('\0')) {
    fail(1, bytes.size() > largest_file ? "it is over 1 MiB; move the bulk to another file"
                                        : "it is UTF-16, or not text; save it as UTF-8");
    return std::nullopt;
  }
  const std::string plain = replaced(replaced(without_bom(bytes), "\r\n", "\n"), "\r", "\n");
  std::string valid = as_utf8(plain);
  if (valid != plain) {
    const auto first_bad = std::ranges::mismatch(plain, valid).in1;
    warn(1 + static_cast<int>(std::count(plain.begin(), first_bad, '\n')),
         "some characters are not UTF-8, and are lost; save it as UTF-8");
  }
  return valid;
}

template <class Parse>
std::optional<Element> SourceFile::parsed(Parse parse) const {
  try {
    const auto source = text();
    return source ? std::optional(parse(*source)) : std::nullopt;
  } catch (const SyntaxError& error) {
    fail(error.line, fmt::format("it does not parse: {}", error.what()));
    return std::nullopt;
  }
}

std::optional<Element> SourceFile::yaml() const {
  return parsed(parse_yaml);
}

std::optional<Element> SourceFile::json() const {
  return parsed(parse_json);
}

bool SourceFile::expect_map(const Element& element, std::string_view what) const {
  if (!element.is_map()) {
    fail(element.line, fmt::format("{} must be a mapping of keys to values", what));
    return false;
  }
  std::set<std::string_view> seen;
  for (const Element& child : element.children) {
    if (!seen.insert(child.key).second) {
      fail(child.line, fmt::format("`{}` is set twice; keep one", child.key));
    }
  }
  return true;
}

std::string SourceFile::scalar(const Element& element, std::string_view what) const {
  if (element && !element.is_scalar()) {
    fail(element.line, fmt::format("{} must be text", what));
  }
  return element.text;
}

std::string SourceFile::required(const Element& map, const std::string& key) const {
  const Element& element = map[key];
  if (!element || (element.is_scalar() && trim(element.text).empty())) {
    fail(element.line > 0 ? element.line : map.line, fmt::format("`{}` is missing; add it", key));
  }
  return std::string(trim(scalar(element, "`" + key + "`")));
}

std::vector<Element> SourceFile::scalars(const Element& element, std::string_view what) const {
  if (element &&
      !(element.is_list() && std::ranges::all_of(element.children, &Element::is_scalar))) {
    fail(element.line, fmt::format("{} must be a list of texts, such as [\"a\", \"b\"]", what));
    return {};
  }
  return element.children;
}

void SourceFile::expect_keys(const Element& map, const std::vector<std::string>& known,
                             std::string_view kind) const {
  for (const Element& child : map.children) {
    if (!contains(known, child.key)) {
      fail(child.line, fmt::format("unknown {} `{}`; use one of: {}", kind, child.key,
                                   fmt::join(known, ", ")));
    }
  }
}

void SourceFile::expect_path(int line, std::string_view written, const fs::path& path) const {
  if (!stays_within(path, root_)) {
    fail(line, fmt::format("{} leaves the harness's folder; move it inside", written));
  } else if (!fs::exists(path)) {
    fail(line, fmt::format("{} is not there; add it, or mend the path", written));
  }
}

}  // namespace hame
