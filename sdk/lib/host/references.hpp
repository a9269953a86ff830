// `${VAR}` and `${VAR:-default}` in a server's settings. Their values are secrets, so files keep
// the references, and only environments get the values.
#pragma once

#include <hame/base/environment.hpp>
#include <hame/host_types.hpp>

namespace hame {

// Literal text, then a reference if `variable` is set.
struct TemplatePart {
  std::string text;
  std::string variable;
  std::optional<std::string> fallback;
};

bool is_variable_name(std::string_view name);

std::vector<TemplatePart> template_parts(std::string_view text);

std::string filled(std::string_view text, const Variables& variables);

// As one shell word that the shell fills in.
std::string as_shell_word(std::string_view text);

// The server with its references filled in. Throws if one that it needs is not set.
ToolServer with_variables(ToolServer server, const Variables& variables);

// Each variable that the server refers to, and whether it must be set.
std::map<std::string, bool> variables_of(const ToolServer& server);

}  // namespace hame
