// stream.jsonl: a host's output, copied as it comes, without the secrets that Hame gave it. Each
// line is a JSON object; one that was not becomes {"type": "text", "text": ...}.
#pragma once

#include <hame/base/environment.hpp>
#include <hame/value/table.hpp>

namespace hame {

// With `${NAME}` for each value that is long enough to be told from other text.
std::string without_secrets(std::string text, const Variables& secrets);

class StreamLog {
 public:
  StreamLog(const fs::path& path, Variables secrets);

  // Writes the lines that are whole, and keeps the rest for the next call.
  void add(std::string_view bytes);
  void end_line();

 private:
  void write_lines(std::string lines);

  File file_;
  Variables secrets_;
  ValueTable table_;
  std::string pending_;
};

}  // namespace hame
