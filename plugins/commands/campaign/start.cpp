#include "start.hpp"

#include <set>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/git/checkout.hpp>
#include <hame/harness/needs.hpp>

namespace hame::campaign {
namespace {

constexpr std::array staged_names = {".kapso",  ".claude",       ".agents", ".codex",
                                     task_name, evaluation_name, data_name, prepared_name};

std::string_view top_of(std::string_view path) {
  return path.substr(0, path.find('/'));
}

// The user's repository, or plain folder. Paths are from the top of --repo.
class Source {
 public:
  Source(const Launch& launch, const Layout& layout)
      : folder_(launch.repo),
        repository_(git::Repository::around(folder_)),
        others_{layout.root, launch.evaluation, launch.data, launch.holdout} {
    if (repository_ && folder_ != repository_->work_folder()) {
      prefix_ = folder_.lexically_relative(repository_->work_folder()) / "";
    }
    for (const std::string& file :
         repository_ ? repository_->tracked_files() : std::vector<std::string>()) {
      if (file.starts_with(prefix_)) {
        tracked_.insert(file.substr(prefix_.size()));
      }
    }
    // A folder that some repository above it ignores is only a folder.
    if (repository_ && tracked_.empty() && !prefix_.empty()) {
      repository_.reset();
    }
  }

  bool is_repository() const { return repository_.has_value(); }

  // The campaign's other folders may lie in the repository.
  bool is_other(const std::string& path) const {
    const fs::path whole = folder_ / trim(path, "/");
    return std::ranges::contains(others_, whole) ||
           (path.ends_with('/') && fs::exists(Layout{whole}.journal()));
  }

  bool tracks(const std::string& path) const {
    const auto next = tracked_.lower_bound(path);
    return next != tracked_.end() &&
           (path.ends_with('/') ? next->starts_with(path) : *next == path);
  }

  bool ignores(const std::string& path) const { return repository_->ignores(prefix_ + path); }

 private:
  fs::path folder_;
  std::optional<git::Repository> repository_;
  std::vector<fs::path> others_;
  std::string prefix_;
  std::set<std::string> tracked_;
};

}  // namespace

bool is_staged(const std::string& path) {
  return contains(staged_names, top_of(path)) ||
         (!path.ends_with('/') && is_dotenv(fs::path(path).filename()));
}

void expect_no_staged_paths(const Launch& launch, const Layout& layout) {
  if (launch.repo.empty()) {
    return;
  }
  const Source source(launch, layout);
  std::vector<std::string> found;
  for (const std::string name : staged_names) {
    // With no git to say otherwise, a folder's files are its own, and a host's settings are not.
    const bool is_own = source.is_repository()
                            ? source.tracks(name) || source.tracks(name + "/")
                            : !name.starts_with('.') && fs::exists(fs::path(launch.repo) / name);
    if (is_own && !source.is_other(name)) {
      found.push_back(name);
    }
  }
  if (!found.empty()) {
    throw Error(fmt::format(
        "{} {} {}, which a campaign stages itself and keeps out of its commits; {}rename it",
        launch.repo, source.is_repository() ? "tracks" : "has", fmt::join(found, " and "),
        source.is_repository()
            ? fmt::format("run `git rm -r --cached {}` there, or ", fmt::join(found, " "))
            : ""));
  }
}

std::string commit_start(const Launch& launch, const Layout& layout) {
  std::vector<std::string> ignored{"__pycache__/", ".venv/", ".env"};
  for (const std::string name : staged_names) {
    ignored.push_back("/" + name);
  }
  git::Repository::make(layout.root, ignored);
  if (launch.repo.empty()) {
    return git::Checkout(layout.root, layout.root)
        .commit("", "start: nothing\n", {[](const std::string&, bool) { return false; }});
  }
  const Source source(launch, layout);
  git::Checkout files(layout.root, launch.repo);
  const auto takes = [&](const std::string& path, bool) {
    if (is_staged(path) || source.is_other(path)) {
      return false;
    }
    return source.is_repository() ? source.tracks(path) || !source.ignores(path)
                                  : !files.repository().ignores(path);
  };
  try {
    return files.commit("", "start: the repository as it was\n", {takes});
  } catch (const git::Uncommittable& error) {
    throw Error(fmt::format("in {}: {}", launch.repo, error.what()));
  }
}

}  // namespace hame::campaign
