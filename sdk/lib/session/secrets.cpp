#include <algorithm>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/needs.hpp>
#include <hame/host/references.hpp>
#include <hame/session/secrets.hpp>
#include <hame/trace/secrets.hpp>
#include <hame/value/settings.hpp>

namespace hame {
namespace {

// Not a word, a path or a sentence.
bool is_token(std::string_view text, size_t shortest) {
  return text.size() >= shortest && std::ranges::any_of(text, is_digit) &&
         !text.starts_with('/') && !text.contains(' ') && !text.contains("://");
}

}  // namespace

std::vector<fs::path> dotenv_files(const fs::path& folder, int depth) {
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    const fs::path name = entry.path().filename();
    if (is_dotenv(name) && entry.is_regular_file(unreadable)) {
      files.push_back(entry);
    } else if (depth > 0 && !name.native().starts_with('.') && name != "node_modules" &&
               !entry.is_symlink() && entry.is_directory(unreadable)) {
      std::ranges::copy(dotenv_files(entry, depth - 1), std::back_inserter(files));
    }
  }
  return files;
}

void add_credentials_in_reach(const Services& services, const Agent& agent, const Harness& harness,
                              const std::vector<fs::path>& files, Variables& known) {
  std::vector<std::string> passed = Settings(services, "sandbox").texts("variables");
  for (const auto& [name, server] : harness.servers) {
    for (const auto& [variable, required] : variables_of(server)) {
      passed.push_back(variable);
    }
  }
  const auto add = [&](const std::string& name, std::string_view value) {
    if (!std::ranges::contains(known, value,
                               [](const auto& entry) { return std::string_view(entry.second); })) {
      known[known.contains(name) ? fmt::format("{}_{}", name, known.size()) : name] = value;
    }
  };
  const auto add_all = [&](const Variables& variables) {
    for (const auto& [name, value] : variables) {
      const bool is_word = value.size() < 16 && std::ranges::all_of(value, is_lower);
      if ((looks_like_credential(name, value) && !is_word) ||
          (contains(passed, name) && is_token(value, 16))) {
        add(name, value);
      }
    }
  };
  add_all(variables_with_dotenv());
  for (const fs::path& file : files) {
    std::string not_ours;  // another program's file may have a syntax of its own
    abi::guarded(abi::sink_into(not_ours), [&] { add_all(read_dotenv(file)); });
  }
  for (const LoginFile& login : agent.host.facts.logins) {
    const std::string text = fs::is_regular_file(login.user) ? read_file(login.user) : "";
    for (const std::string_view piece : split(text, "\"'=\r\n")) {
      if (is_token(piece, 32)) {
        add(slug(agent.host.name) + "_login", piece);
      }
    }
  }
}

}  // namespace hame
