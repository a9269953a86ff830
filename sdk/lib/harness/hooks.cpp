// hooks/NAME/hook.json
#include <charconv>

#include <fmt/format.h>
#include <unistd.h>

#include <hame/base/text.hpp>
#include <hame/harness/parts.hpp>

namespace hame {
namespace {

constexpr double longest_seconds = 3600;

// Quotes each ${PLUGIN_ROOT}, wherever it stands, so that the shell fills it in as one word.
std::string with_root_quoted(std::string_view command) {
  std::string out;
  char quote = 0;
  while (!command.empty()) {
    const char c = command.front();
    size_t length = c == '\\' && quote != '\'' ? 2 : 1;
    if (command.starts_with(root_reference) && quote != '"') {
      out += fmt::format("{0}\"{1}\"{0}", quote == 0 ? "" : "'", root_reference);
      length = root_reference.size();
    } else {
      out += command.substr(0, length);
    }
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    }
    command.remove_prefix(std::min(length, command.size()));
  }
  return out;
}

void check_command(const SourceFile& file, const Element& command) {
  std::string text = command.text;
  for (const char* name : {"PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT", "KAPSO_HARNESS_ROOT"}) {
    text = replaced(replaced(text, fmt::format("${{{}}}", name), root_reference),
                    fmt::format("${}", name), root_reference);
  }
  const std::vector<std::string> words = shell_words(text);
  for (const std::string& word : words) {
    check_root_paths(file, command.line, word);
    if (std::error_code too_long; word.front() != '/' && word.contains('/') &&
                                  fs::is_regular_file(file.root() / word, too_long)) {
      file.warn(
          command.line,
          fmt::format("hooks run in the session's directory; for the harness's file, write {}/{}",
                      root_reference, word));
    }
  }
  if (!words.empty() && words.front().starts_with(root_reference)) {
    const std::string script = replaced(words.front(), root_reference, file.root().native());
    if (access(script.c_str(), F_OK) == 0 && access(script.c_str(), X_OK) != 0) {
      file.warn(command.line, words.front() + " is not executable, so it cannot run; chmod +x it");
    }
  }
  check_no_credential(file, command.line, "", command.text);
}

Hook read_handler(const SourceFile& file, const Element& handler, Hook hook) {
  if (!file.expect_map(handler, "a hook")) {
    return hook;
  }
  file.expect_keys(handler, {"type", "command", "timeout", "statusMessage"});
  if (handler["type"].text != "command") {
    file.fail(std::max(handler["type"].line, handler.line),
              R"(only commands run on every host; write "type": "command")");
  }
  hook.command = with_root_quoted(file.required(handler, "command"));
  check_command(file, handler["command"]);
  if (const Element& timeout = handler["timeout"]) {
    hook.seconds = 0;
    std::from_chars(timeout.text.data(), timeout.text.data() + timeout.text.size(), hook.seconds);
    if (timeout.quoted || hook.seconds <= 0) {
      file.fail(timeout.line, "`timeout` must be a number of seconds above 0");
    } else if (hook.seconds > longest_seconds) {
      file.warn(timeout.line, "`timeout` is in seconds, and a hook gets at most 3600");
      hook.seconds = longest_seconds;
    }
  }
  return hook;
}

void read_group(const SourceFile& file, const Element& group, Hook hook,
                std::vector<Hook>& hooks) {
  if (!file.expect_map(group, "each entry of an event")) {
    return;
  }
  file.expect_keys(group, {"matcher", "hooks", "description"});
  hook.matcher = file.scalar(group["matcher"], "`matcher`");
  try {
    matches(hook.matcher, "");
  } catch (const Error& error) {
    file.fail(group["matcher"].line, fmt::format("`matcher` is not a pattern: {}", error.what()));
  }
  if (!group["hooks"].is_list() || group["hooks"].children.empty()) {
    file.fail(group.line, R"(add "hooks": [{"type": "command", "command": "..."}] to this entry)");
    return;
  }
  for (const Element& handler : group["hooks"].children) {
    hooks.push_back(read_handler(file, handler, hook));
  }
}

}  // namespace

std::vector<Hook> read_hooks(const SourceFile& file, const std::string& name) {
  const auto document = file.json();
  if (!document || !file.expect_map(*document, "the file")) {
    return {};
  }
  file.expect_keys(*document, {"hooks", "description", "$schema"});
  const Element& events = (*document)["hooks"];
  if (!file.expect_map(events, "`hooks`")) {
    return {};
  }
  std::vector<std::string> known;
  std::ranges::transform(hook_events, std::back_inserter(known), &HookEvent::name);
  file.expect_keys(events, known, "event");
  std::vector<Hook> hooks;
  for (const Element& event : events.children) {
    if (!event.is_list()) {
      file.fail(event.line,
                fmt::format(R"(`{}` must be a list of {{"matcher", "hooks"}})", event.key));
      continue;
    }
    for (const Element& group : event.children) {
      read_group(file, group, {name, event.key}, hooks);
    }
  }
  return hooks;
}

}  // namespace hame
