#include <cstdio>
#include <cstring>

#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/base/environment.hpp>
#include <hame/base/text.hpp>
#include <hame/harness/fetch.hpp>
#include <hame/harness/source_file.hpp>
#include <hame/value/json.hpp>
#include <hame/value/settings.hpp>

namespace hame {
namespace {

// An entry of the store has the harness's files in one folder, and beside it where they are from.
constexpr const char* files_name = "harness";
constexpr const char* record_name = "source.json";
constexpr const char* scratch_name = ".fetching";

fs::path bundled_folder() {
  return install_prefix() / "share/hame/harnesses";
}

// A folder that is there wins over the shorthand that it may look like.
std::optional<GitReference> as_git(const std::string& reference) {
  std::error_code too_long;
  return fs::is_directory(reference, too_long) ? std::nullopt : parse_git_reference(reference);
}

FetchedHarness read_record(const fs::path& entry) {
  const ValueTable table;
  const Value record = table.try_parse(read_file(entry / record_name));
  return {record["source"].str(), record["commit"].str(), record["moves"].is_true()};
}

void write_record(const fs::path& entry, const FetchedHarness& fetched) {
  const ValueTable make;
  replace_file(entry / record_name,
               to_pretty_json(make.object({{"schema_version", make.number(1)},
                                           {"source", make.string(fetched.source)},
                                           {"commit", make.string(fetched.commit)},
                                           {"moves", make.boolean(fetched.moves)}})));
}

// Held while the store changes. It comes with an empty scratch folder.
class StoreLock {
 public:
  explicit StoreLock(const fs::path& root)
      : scratch(root / scratch_name),
        lock_((fs::create_directories(root), root / ".lock"), O_RDWR | O_CREAT) {
    lock_.lock();
    fs::remove_all(scratch);
    fs::create_directory(scratch);
  }
  ~StoreLock() {
    std::error_code left_for_next_time;
    fs::remove_all(scratch, left_for_next_time);
  }

  const fs::path scratch;

 private:
  File lock_;
};

}  // namespace

HarnessStore::HarnessStore(const Services& services) : services_(services) {
  const Settings settings(services, "harness");
  root_ = typed_path(settings.text("store", services.home() + "/harnesses"));
  page_warning_lines_ = static_cast<size_t>(settings.number("page_warning_lines", 40));
}

Harness HarnessStore::open(const std::string& reference) const {
  if (contains(bundled(), reference)) {
    return read_harness(bundled_folder() / reference, reference, page_warning_lines_);
  }
  if (const auto git = as_git(reference)) {
    if (!fs::exists(entry_for(*git))) {
      fetch(*git, false);
    }
    return read_harness(entry_for(*git) / files_name, git->text(), page_warning_lines_);
  }
  if (reference.contains("://")) {
    throw UsageError("a harness's URL starts with `git+`, as in git+https://HOST/OWNER/REPO");
  }
  const fs::path folder = typed_path(reference);
  if (!fs::is_directory(folder)) {
    throw Error(fmt::format(
        "there is no harness `{}`; name a folder, one that `hame harness list` shows, "
        "git+https://HOST/OWNER/REPO@REVISION#FOLDER, or OWNER/REPO@REVISION on GitHub",
        reference));
  }
  return read_harness(folder, folder, page_warning_lines_);
}

std::vector<std::string> HarnessStore::bundled() {
  std::vector<std::string> names;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(bundled_folder(), none)) {
    if (fs::exists(entry.path() / "harness.yaml")) {
      names.push_back(entry.path().filename());
    }
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> HarnessStore::fetched() const {
  std::vector<std::string> sources;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(root_, none)) {
    if (entry.path().filename() != scratch_name && fs::exists(entry.path() / record_name, none)) {
      sources.push_back(read_record(entry).source);
    }
  }
  std::ranges::sort(sources);
  return sources;
}

std::pair<FetchedHarness, FetchedHarness> HarnessStore::update(
    const std::string& reference) const {
  const GitReference git = expect_fetched(reference, "update");
  const FetchedHarness before = read_record(entry_for(git));
  if (before.moves) {
    fetch(git, true);
  }
  return {before, read_record(entry_for(git))};
}

FetchedHarness HarnessStore::remove(const std::string& reference) const {
  const fs::path entry = entry_for(expect_fetched(reference, "remove"));
  const StoreLock lock(root_);
  fs::rename(entry, lock.scratch / "removed");
  return read_record(lock.scratch / "removed");
}

fs::path HarnessStore::entry_for(const GitReference& reference) const {
  constexpr size_t digits = 16;
  const fs::path name =
      fs::path(reference.folder.empty() ? reference.url : reference.folder).stem();
  return root_ /
         fmt::format("{:.40}-{}", slug(name.native()), sha256(reference.text()).substr(0, digits));
}

GitReference HarnessStore::expect_fetched(const std::string& reference,
                                          std::string_view verb) const {
  auto git = as_git(reference);
  if (!git && !fs::exists(reference)) {  // it may be the name of one
    std::vector<std::string> named = fetched();
    std::erase_if(
        named, [&](const std::string& source) { return open(source).identity.name != reference; });
    git = named.size() == 1 ? as_git(named.front()) : std::nullopt;
  }
  if (!git) {
    throw Error(
        fmt::format("cannot {} `{}`: a directory or a bundled harness is used in place; "
                    "`hame harness list` shows the references of fetched ones",
                    verb, reference));
  }
  if (!fs::exists(entry_for(*git))) {
    throw Error(
        fmt::format("cannot {} {}: it has not been fetched; `hame harness list` shows "
                    "those that have",
                    verb, git->text()));
  }
  return *git;
}

void HarnessStore::fetch(const GitReference& reference, bool again) const {
  const StoreLock lock(root_);
  if (!again && fs::exists(entry_for(reference))) {
    return;  // another process had the lock first
  }
  services_.log("Fetching " + reference.text());
  const fs::path checkout = lock.scratch / "checkout";
  const FetchedHarness fetched = fetch_revision(reference, lock.scratch / "git", checkout);
  const fs::path folder = checkout / reference.folder;
  if (!stays_within(folder, checkout) || !fs::exists(folder / "harness.yaml")) {
    throw Error(fmt::format("{} has no harness.yaml; name the harness's folder after a #",
                            fetched.source));
  }
  const fs::path draft = lock.scratch / "entry";
  fs::create_directory(draft);
  fs::rename(fs::canonical(folder), draft / files_name);
  write_record(draft, fetched);
  // In one step, so that a reader finds the old entry or the new one.
  const fs::path entry = entry_for(reference);
  if (renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, entry.c_str(),
                fs::exists(entry) ? RENAME_EXCHANGE : 0) != 0) {
    throw Error(fmt::format("cannot write {}: {}", entry.string(), std::strerror(errno)));
  }
}

}  // namespace hame
