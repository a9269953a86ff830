#include <vector>

#include <hame/base/text.hpp>
#include <hame/logs/outline.hpp>

namespace hame {

size_t skip_json_string(std::string_view text, size_t quote) {
  for (size_t at = text.find('"', quote + 1); at != std::string_view::npos;
       at = text.find('"', at + 1)) {
    if ((at - text.find_last_not_of('\\', at - 1)) % 2 == 1) {
      return at + 1;
    }
  }
  return text.size();
}

Outline::Outline(std::string_view head, size_t depth, size_t records) {
  head = trim(without_bom(head));
  if (head.find_first_of("{[") != 0) {
    return;
  }
  std::string path;
  std::vector<size_t> open;  // for each open object, the length of the path that leads to it
  for (size_t at = 0; at < head.size() && records > 0; ++at) {
    if (head[at] == '{') {
      open.push_back(path.size());
    } else if (head[at] == '}' && !open.empty()) {
      path.resize(open.back());
      open.pop_back();
      records -= open.empty() ? 1 : 0;
    } else if (head[at] == '"') {
      const size_t end = skip_json_string(head, at);
      const std::string_view text = head.substr(at + 1, end - at - 2);
      at = end - 1;
      if (open.empty() || open.size() > depth) {
        continue;
      }
      const size_t next = head.find_first_not_of(" \t\r\n", end);
      if (next != std::string_view::npos && head[next] == ':') {
        path.resize(open.back());
        paths_.insert(path.append(path.empty() ? "" : ".").append(text.substr(0, 64)));
      } else if (path.ends_with("type") || path.ends_with("role") || path.ends_with("object")) {
        paths_.insert(path + "=" + std::string(text.substr(0, 64)));
      }
    }
  }
}

bool Outline::has_any(std::initializer_list<std::string> paths) const {
  return std::ranges::any_of(paths, [&](const std::string& path) { return has(path); });
}

}  // namespace hame
