#include "lane.hpp"

namespace hame::campaign {
namespace {

constexpr const char* job_name = "job";

void end_job(const Runner& runner, const std::string& handle) {
  do {
    runner.cancel(handle);
  } while (!runner.poll(handle, 0.1).has_ended());
}

}  // namespace

fs::path lanes_folder(const Layout& layout) {
  return layout.records() / "lanes";
}

void DetachedJob::remember(const std::string& purpose, const std::string& handle) const {
  replace_file(file_, purpose + "\n" + handle);
}

std::string DetachedJob::handle_for(const std::string& purpose) const {
  const std::string text = fs::exists(file_) ? read_file(file_) : "";
  return text.starts_with(purpose + "\n") ? text.substr(purpose.size() + 1) : "";
}

void DetachedJob::end() const {
  if (fs::exists(file_)) {
    const std::string text = read_file(file_);
    end_job(campaign_.runner, text.substr(text.find('\n') + 1));
    forget();
  }
}

void DetachedJob::end_all(const Campaign& campaign) {
  std::error_code none;
  for (const auto& lane : fs::directory_iterator(lanes_folder(campaign.layout), none)) {
    DetachedJob(campaign, lane).end();
  }
}

Lane::Lane(Campaign& campaign, int number)
    : campaign_(campaign),
      folder_(lanes_folder(campaign.layout) / std::to_string(number)),
      checkout_(campaign.layout.root, folder_ / "work") {}

void Lane::reset(const std::string& commit) {
  detached_job().end();
  checkout_.reset(commit);
}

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
      end_job(runner, handle);
    }
  }
}

}  // namespace hame::campaign
