// Checks of the commands in hooks and servers.
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/parts.hpp>
#include <hame/host/references.hpp>
#include <hame/trace/secrets.hpp>

namespace hame {

std::vector<std::string> shell_words(std::string_view command) {
  constexpr std::string_view word_ends = " \t\n;|&<>()";
  std::vector<std::string> words(1);
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (c == '\\' && quote != '\'' && i + 1 < command.size()) {
      words.back() += command[++i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && word_ends.contains(c)) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

void check_root_paths(const SourceFile& file, int line, std::string_view word) {
  for (size_t at = word.find(root_reference); at != std::string_view::npos;
       at = word.find(root_reference)) {
    word.remove_prefix(at + root_reference.size());
    const auto in_root = [&](std::string_view rest) { return file.root().string().append(rest); };
    // The word may be a list of paths, or a command for another shell.
    std::error_code too_long;
    std::string_view path = fs::exists(in_root(word), too_long)
                                ? word
                                : word.substr(0, word.find_first_of(" \t\n:;,'\""));
    // Of a path that is completed when it runs, only the folder is known.
    if (const size_t open = path.find_first_of("$*?["); open != std::string_view::npos) {
      path = path.substr(0, path.substr(0, open).rfind('/') + 1);
    }
    file.expect_path(line, std::string(root_reference).append(path), in_root(path));
  }
}

void check_no_credential(const SourceFile& file, int line, const std::string& name,
                         std::string_view text) {
  std::string literal;
  bool refers = false;
  for (const TemplatePart& part : template_parts(text)) {
    refers = refers || (!part.variable.empty() && part.fallback.value_or("").empty());
    literal += part.text + (part.variable.empty() ? "" : part.fallback.value_or("") + " ");
  }
  // Beside a reference, a word such as `Bearer` is no secret, whatever the value is called.
  if (looks_like_credential(refers ? "" : name, trim(literal))) {
    file.fail(line, fmt::format("{} holds a literal credential; write ${{VARIABLE}} in its place, "
                                "and set that in .env",
                                name.empty() ? "this" : "`" + name + "`"));
  }
}

}  // namespace hame
