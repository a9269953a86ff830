#include "stand.hpp"

#include <hame/base/text.hpp>
#include <hame/base/untrusted_folder.hpp>
#include <hame/harness/needs.hpp>

#include "score.hpp"

namespace hame::campaign {

Stand::Stand(Campaign& campaign, const fs::path& directory, const fs::path& scratch,
             const fs::path& evaluator, bool is_in_use)
    : campaign_(campaign),
      directory_(directory),
      is_root_(directory == campaign.layout.root),
      is_in_use_(is_in_use),
      changes_before_(is_in_use ? 0 : campaign.guard.inspect()) {
  if (is_in_use) {
    place_evaluator(evaluator, scratch);
    return;
  }
  const fs::path& root = campaign.layout.root;
  remove_tree(scratch);
  fs::create_directories(scratch);
  if (is_root_) {
    rules_ = {{Access::locked, root / ".git"}, {Access::locked, root / data_name}};
  } else {
    rules_ = {{Access::hidden, root}, {Access::read, root / ".git/objects"}};
    UntrustedFolder(directory).write(task_name, read_file(root / task_name), 0444);
    place_folder(data_name);
    place_folder(prepared_name);
  }
  rules_.push_back({Access::locked, directory / task_name});
  std::ranges::copy(campaign.office.rules(), std::back_inserter(rules_));
  // Setup builds the evaluator in place, and unconfined it has the campaign's own.
  if (!is_root_ || (campaign.launch.confined && !campaign.launch.evaluation.empty())) {
    place_evaluator(evaluator, scratch);
  }
  for (const fs::path& path : campaign.secrets.files()) {
    rules_.push_back({Access::hidden, path});
  }
  for (const std::string& path : evaluator == campaign.launch.holdout ? std::vector<std::string>()
                                                                      : campaign.launch.hidden) {
    rules_.push_back({Access::hidden, path});
  }
}

Variables Stand::variables() const {
  std::string path;
  for (const std::string& folder : campaign_.launch.import_folders) {
    path += (directory_ / folder).native() + ":";
  }
  Variables variables = campaign_.office.variables();
  if (!path.empty()) {
    variables["PYTHONPATH"] = trim(path + variable("PYTHONPATH"), ":");
  }
  return variables;
}

void Stand::place_evaluator(const fs::path& evaluator, const fs::path& scratch) {
  constexpr size_t most_mounts = 500;  // bwrap takes 9,000 arguments, and slows with each mount
  const fs::path place = directory_ / evaluation_name;
  const bool confined = campaign_.launch.confined;
  throwaway_ = confined ? scratch / evaluation_name : place;
  if (!is_root_ && !is_in_use_) {
    remove_tree(place);
  }
  fs::create_directories(throwaway_);
  rules_.push_back({Access::write, place, throwaway_});
  for (size_t count = 0; const auto& entry : fs::directory_iterator(evaluator)) {
    const fs::path name = entry.path().filename();
    if (name == result_name || name == "__pycache__" || is_dotenv(name)) {
      continue;
    }
    if (confined && ++count <= most_mounts) {
      rules_.push_back({Access::read, place / name, entry});
      continue;
    }
    if (!is_in_use_) {
      fs::copy(entry, throwaway_ / name, fs::copy_options::recursive);
    }
    copied_.push_back(name);
  }
  std::ranges::sort(copied_);
  // The holdout is not pinned, and no session comes after it.
  if (evaluator != campaign_.layout.root / evaluation_name) {
    copied_.clear();
  }
}

void Stand::place_folder(const char* name) {
  const fs::path original = campaign_.layout.root / name;
  const fs::path place = directory_ / name;
  remove_tree(place);
  if (!fs::exists(original)) {
    return;
  }
  if (!campaign_.launch.confined) {
    fs::create_directory_symlink(original, place);
    linked_.push_back(original);
    return;
  }
  rules_.push_back({Access::read, place, original});
  // The guidance lists the prepared resources as they are seen from outside.
  if (name == std::string_view(prepared_name)) {
    for (const auto& entry : fs::directory_iterator(original)) {
      fs::create_directories(place / entry.path().filename());
    }
  }
}

std::string Stand::find_change() const {
  // Lanes share the folders, so no work that overlapped a change can be trusted.
  if (campaign_.guard.inspect(is_root_) != changes_before_) {
    return campaign_.guard.latest_change();
  }
  return copied_.empty() ? "" : campaign_.guard.find_change_in_evaluator_copy(throwaway_, copied_);
}

}  // namespace hame::campaign
