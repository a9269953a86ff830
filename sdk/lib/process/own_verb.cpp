#include <array>

#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/process/own_verb.hpp>
#include <hame/process/spawn.hpp>

namespace hame {

std::vector<std::string> global_flags() {
  const std::string line = read_file("/proc/self/cmdline");
  const auto words = split(line, {"\0", 1});
  std::vector<std::string> flags;
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const std::string_view flag = word->substr(0, word->find('='));
    if (contains(std::array{"--config", "--plugin", "--plugin-dir"}, flag) &&
        (flag != *word || word + 1 != words.end())) {
      const std::string_view path = flag == *word ? *++word : word->substr(flag.size() + 1);
      flags.insert(flags.end(), {std::string(flag), fs::absolute(path)});
    }
  }
  return flags;
}

std::string ask_own_verb(std::vector<std::string> words, const std::string& subject) {
  const std::vector<std::string> flags = global_flags();
  words.insert(words.begin(), own_program());
  words.insert(words.end(), flags.begin(), flags.end());
  words.insert(words.end(), {"--json", "--", subject});
  ProgramResult result = run_program({words});
  if (const size_t at = result.err.rfind("hame: ");
      result.exit_code != 0 && (at != std::string::npos || result.out.empty())) {
    throw Error(at == std::string::npos ? "hame was killed"
                                        : std::string(trim(result.err.substr(at + 6))));
  }
  return std::move(result.out);
}

}  // namespace hame
