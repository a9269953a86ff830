
#include <ranges>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/host/references.hpp>

namespace hame {

bool is_variable_name(std::string_view name) {
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, [](char c) {
    return is_digit(c) || is_upper(c) || is_lower(c) || c == '_';
  });
}

std::vector<TemplatePart> template_parts(std::string_view text) {
  std::vector<TemplatePart> parts(1);
  for (size_t start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const size_t end = text.find('}', start);
    const std::string_view inside = text.substr(start + 2, end - start - 2);
    const std::string_view name = inside.substr(0, inside.find(":-"));
    const bool is_reference = end != std::string_view::npos && is_variable_name(name);
    parts.back().text += text.substr(0, is_reference ? start : start + 2);
    text.remove_prefix(is_reference ? end + 1 : start + 2);
    if (is_reference) {
      parts.back().variable = name;
      if (name != inside) {
        parts.back().fallback = inside.substr(name.size() + 2);
      }
      parts.emplace_back();
    }
  }
  parts.back().text += text;
  return parts;
}

std::string filled(std::string_view text, const Variables& variables) {
  std::string out;
  for (const TemplatePart& part : template_parts(text)) {
    const auto found = variables.find(part.variable);
    const bool is_set = found != variables.end() && !found->second.empty();
    out += part.text + (is_set ? found->second : part.fallback.value_or(""));
  }
  return out;
}

std::string as_shell_word(std::string_view text) {
  const auto escaped = [](std::string literal) {
    for (const char* special : {"\\", "\"", "$", "`"}) {
      literal = replaced(literal, special, fmt::format("\\{}", special));
    }
    return literal;
  };
  std::string word;
  for (const TemplatePart& part : template_parts(text)) {
    word += escaped(part.text);
    if (part.fallback) {
      word += fmt::format(R"(${{{}:-"{}"}})", part.variable, escaped(*part.fallback));
    } else if (!part.variable.empty()) {
      word += fmt::format("${{{}}}", part.variable);
    }
  }
  return '"' + word + '"';
}

ToolServer with_variables(ToolServer server, const Variables& variables) {
  const auto fill = [&](std::string& text) {
    for (const TemplatePart& part : template_parts(text)) {
      if (!part.variable.empty() && !part.fallback && !variables.contains(part.variable)) {
        throw Error(fmt::format("the variable {} is not set; set it", part.variable));
      }
    }
    text = filled(text, variables);
  };
  fill(server.command);
  fill(server.cwd);
  fill(server.url);
  std::ranges::for_each(server.args, fill);
  std::ranges::for_each(server.env | std::views::values, fill);
  std::ranges::for_each(server.headers | std::views::values, fill);
  return server;
}

std::map<std::string, bool> variables_of(const ToolServer& server) {
  std::vector<std::string> texts = server.args;
  for (const auto* settings : {&server.env, &server.headers}) {
    for (const auto& [name, text] : *settings) {
      texts.push_back(text);
    }
  }
  std::map<std::string, bool> variables;
  for (const std::string& text : texts) {
    for (const TemplatePart& part : template_parts(text)) {
      variables[part.variable] |= !part.fallback;
    }
  }
  variables.erase("");
  return variables;
}

}  // namespace hame
