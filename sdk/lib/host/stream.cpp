#include <algorithm>

#include <hame/base/lines.hpp>
#include <hame/host/stream.hpp>
#include <hame/value/table.hpp>

namespace hame {

void for_each_record(const fs::path& path, const std::function<void(Value)>& visit) {
  ValueTable table;
  LineReader lines(path);
  while (const auto line = lines.next()) {
    if (const Value record = table.try_parse(*line); record.is_object()) {
      visit(record);
    }
    table.clear();
  }
}

std::vector<fs::path> transcripts_under(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(
           folder, fs::directory_options::skip_permission_denied, absent)) {
    if (fs::is_regular_file(entry.symlink_status()) && entry.path().extension() == ".jsonl") {
      files.push_back(entry);
    }
  }
  std::ranges::sort(files);
  return files;
}

int64_t whole_number(Value value) {
  constexpr double most = 1e15;
  return value.is_number() ? static_cast<int64_t>(std::clamp(value.number(), -most, most)) : 0;
}

std::string string_of(Value value) {
  return value.is_string() ? value.str() : "";
}

Usage since(Usage total, const Usage& earlier) {
  return total.tokens() < earlier.tokens() ? Usage() : total.add(earlier, -1);
}

Failure unfinished() {
  return {Cause::crash, "the host ended before the session did"};
}

}  // namespace hame
