#include <fmt/format.h>

#include <hame/base/untrusted_folder.hpp>
#include <hame/error.hpp>
#include <hame/journal/documents.hpp>
#include <hame/journal/reader.hpp>

namespace hame::campaign {

uint64_t fold_journal(const Layout& layout, State& state, uint64_t offset) {
  if (!fs::exists(layout.journal())) {
    return 0;
  }
  File file(layout.journal());
  if (constexpr uint64_t largest = uint64_t{1} << 30; file.size() > largest) {
    throw Error(fmt::format("{} is over 1 GiB; start a new campaign from this one's solution",
                            layout.journal().string()));
  }
  file.seek(offset);
  const std::string text = file.read_on();
  size_t begin = 0;
  for (size_t end = 0; (end = text.find('\n', begin)) != std::string::npos; begin = end + 1) {
    const size_t number = state.entries + 1;
    try {
      state.apply(from_line(std::string_view(text).substr(begin, end - begin)));
      if (!state.launch || state.launch->schema_version != Launch().schema_version) {
        throw Error("it is in a format that this hame does not know");
      }
    } catch (const std::exception& error) {
      throw Error(
          fmt::format("{}:{}: {}. If a later hame wrote it, use that one; if it is damaged, "
                      "keep a copy and delete the lines from there on",
                      layout.journal().string(), number, error.what()));
    }
  }
  return offset + begin;
}

const char* recorded_condition(const State& state) {
  if (!state.stop || state.is_finished) {
    return state.is_finished ? "finished" : "running";
  }
  return state.stop->reason == stop_reason::waiting ? "waiting" : "stopped";
}

double latest_clock(const Layout& layout, const State& state) {
  const auto status = UntrustedFolder(layout.records()).read(layout.status().filename());
  return std::max(state.clock, clock_in_status(status.value_or("")));
}

CampaignReader::CampaignReader(const fs::path& folder)
    : layout_{fs::weakly_canonical(fs::absolute(folder))} {
  catch_up();
  if (!state_.launch) {
    throw Error(fmt::format("there is no campaign in {}; name the --output of a `hame build`",
                            layout_.root.string()));
  }
}

void CampaignReader::catch_up() {
  constexpr std::chrono::seconds longest_silence(30);
  // Asked twice, so that an engine which starts or ends meanwhile is not taken for dead.
  has_engine_ = layout_.has_engine();
  offset_ = fold_journal(layout_, state_, offset_);
  has_engine_ = has_engine_ || layout_.has_engine();
  state_.clock = latest_clock(layout_, state_);
  condition_ = recorded_condition(state_);
  if (!state_.stop) {
    std::error_code absent;
    const auto heartbeat = fs::last_write_time(layout_.status(), absent);
    const bool is_silent =
        !absent && fs::file_time_type::clock::now() - heartbeat > longest_silence;
    condition_ = !has_engine_ ? "dead" : is_silent ? "stalled" : "running";
  }
}

}  // namespace hame::campaign
