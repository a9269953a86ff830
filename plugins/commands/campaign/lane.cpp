#include "lane.hpp"

namespace hame::campaign {
namespace {

constexpr const char* job_name = "job";

}  // namespace

fs::path lanes_folder(const Layout& layout) {
  return layout.records() / "lanes";
}

Lane::Lane(Campaign& campaign, int number)
    : campaign_(campaign),
      folder_(lanes_folder(campaign.layout) / std::to_string(number)),
      checkout_(campaign.layout.root, folder_ / "work") {}

void Lane::note_job(const std::string& handle) const {
  fs::remove(folder_ / job_name);  // writing over it would wait for the disk
  write_file(folder_ / job_name, handle);
}

void Lane::end_stray_jobs(const Campaign& campaign) {
  const Runner& runner = campaign.crew.begin()->second.agent.runner;
  std::error_code none;
  for (const auto& lane : fs::directory_iterator(lanes_folder(campaign.layout), none)) {
    const fs::path file = lane.path() / job_name;
    if (const std::string handle = fs::exists(file) ? read_file(file) : ""; !handle.empty()) {
      runner.cancel(handle);
      while (!runner.poll(handle, 0.1).has_ended()) {
        campaign.halt_if_asked();
      }
    }
  }
}

}  // namespace hame::campaign
