#include <utility>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/document/element.hpp>
#include <hame/session/stream_log.hpp>
#include <hame/value/json.hpp>

namespace hame {

std::string without_secrets(std::string text, const Variables& secrets) {
  constexpr size_t distinctive_length = 8;
  for (const auto& [name, value] : secrets) {
    if (value.size() >= distinctive_length) {
      std::string in_json;
      write_json_string(in_json, value);
      for (const std::string& spelling : {value, in_json.substr(1, in_json.size() - 2)}) {
        text = replaced(text, spelling, fmt::format("${{{}}}", name));
      }
    }
  }
  return text;
}

StreamLog::StreamLog(const fs::path& path, Variables secrets)
    : file_(path, O_WRONLY | O_CREAT | O_APPEND), secrets_(std::move(secrets)) {}

void StreamLog::add(std::string_view bytes) {
  constexpr size_t longest_line = size_t{64} << 20;
  if (const size_t whole = bytes.rfind('\n') + 1; whole > 0) {
    write_lines(std::exchange(pending_, "").append(bytes.substr(0, whole)));
    bytes.remove_prefix(whole);
  }
  pending_ += bytes;
  if (pending_.size() > longest_line) {
    end_line();
  }
}

void StreamLog::end_line() {
  write_lines(std::exchange(pending_, ""));
}

void StreamLog::write_lines(std::string lines) {
  lines = without_secrets(std::move(lines), secrets_);
  std::string out;
  for (const std::string_view line : lines_of(lines)) {
    if (line.starts_with('{') && table_.is_json(line, 0)) {
      out.append(line).append("\n");
    } else {
      out += R"({"type":"text","text":)";
      write_json_string(out, as_utf8(line));
      out += "}\n";
    }
  }
  file_.write(out);
}

}  // namespace hame
