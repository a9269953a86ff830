// Keeps the values of --env out of what is recorded or shown to a session.
#pragma once

#include <hame/base/text.hpp>
#include <hame/session/stream_log.hpp>

namespace hame::deploy {

// Each language escapes in its own way, so the plain stretches of a value are masked too.
inline std::string masked(std::string text, const Variables& values) {
  for (auto [name, value] : Variables(values)) {
    text = without_secrets(std::move(text), {{name, value}});
    std::ranges::replace_if(
        value, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\'' || c == '\\'; },
        '\n');
    for (const std::string_view stretch : split(value, "\n")) {
      text = without_secrets(std::move(text), {{name, std::string(stretch)}});
    }
  }
  return text;
}

}  // namespace hame::deploy
