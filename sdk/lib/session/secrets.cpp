#include <set>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/needs.hpp>
#include <hame/host/references.hpp>
#include <hame/session/secrets.hpp>
#include <hame/trace/secrets.hpp>

namespace hame {
namespace {

// Not a word, a path or a sentence.
bool is_token(std::string_view text, size_t shortest) {
  return text.size() >= shortest && std::ranges::any_of(text, is_digit) &&
         !text.starts_with('/') && text.find(' ') == std::string_view::npos &&
         text.find("://") == std::string_view::npos;
}

}  // namespace

Variables credentials_in_reach(const Agent& agent, const Harness& harness) {
  std::set<std::string> for_servers;
  for (const auto& [name, server] : harness.servers) {
    for (const auto& [variable, required] : variables_of(server)) {
      for_servers.insert(variable);
    }
  }
  Variables found;
  for (const auto& [name, value] : variables_with_dotenv()) {
    const bool is_word = value.size() < 16 && std::ranges::all_of(value, is_lower);
    if ((looks_like_credential(name, value) && !is_word) ||
        (for_servers.contains(name) && is_token(value, 16))) {
      found[name] = value;
    }
  }
  for (const LoginFile& login : agent.host.facts.logins) {
    const std::string text = fs::is_regular_file(login.user) ? read_file(login.user) : "";
    for (const std::string_view piece : split(text, "\"'=\r\n")) {
      if (is_token(piece, 32)) {
        found[fmt::format("{}_login_{}", slug(agent.host.name), found.size())] = piece;
      }
    }
  }
  return found;
}

}  // namespace hame
