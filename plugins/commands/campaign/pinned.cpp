#include "pinned.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <sys/stat.h>

#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/harness/needs.hpp>

#include "score.hpp"

namespace hame::campaign {
namespace {

fs::path record_of(const Layout& layout, const std::string& name) {
  return layout.records() / "pinned" / (name + ".list");
}

// What running the evaluator leaves.
bool is_leftover(const fs::path& path) {
  return path.filename() == "__pycache__" ||
         (path.filename() == result_name && path.parent_path().filename() == evaluation_name);
}

// Everything but folders, from the top of `folder`.
std::vector<std::string> files_in(const fs::path& folder) {
  std::vector<std::string> files;
  std::error_code absent;
  for (fs::recursive_directory_iterator entry(folder, absent); entry != end(entry); ++entry) {
    if (is_leftover(entry->path())) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() || !entry->is_directory()) {
      files.push_back(entry->path().native().substr(folder.native().size() + 1));
    }
  }
  return files;
}

std::string digest_at(const fs::path& path) {
  const mode_t mode = stamp_of(path).mode;
  return S_ISREG(mode)   ? sha256_of_file(path)
         : S_ISLNK(mode) ? sha256("link " + fs::read_symlink(path).native())
                         : "none";
}

void copy_entry(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  fs::copy(from, to, fs::copy_options::copy_symlinks | fs::copy_options::recursive);
}

}  // namespace

void copy_in(const Services& services, const fs::path& from, const fs::path& to,
             const std::vector<fs::path>& left_out) {
  std::vector<fs::path> above = left_out;
  above.push_back(fs::canonical(from));
  fs::create_directories(to);
  for (const auto& entry : fs::directory_iterator(from)) {
    services.stop_if_cancelled();
    const fs::path name = entry.path().filename();
    if (!entry.exists()) {
      throw Error(
          fmt::format("{} is a link that leads nowhere; remove it", entry.path().string()));
    }
    if (is_leftover(to / name) || name == ".git" || is_dotenv(name) ||
        std::ranges::contains(above, fs::canonical(entry))) {
      continue;
    }
    if (entry.is_directory()) {
      copy_in(services, entry, to / name, above);
    } else if (entry.is_regular_file()) {
      fs::copy_file(entry, to / name);
    }
  }
}

// The record has the source, and then "DIGEST STAMP PATH" for each file, each ended by a NUL.
void Pinned::pin(const Layout& layout, const std::string& name, const fs::path& source) {
  const fs::path folder = layout.root / name;
  const fs::path spare = layout.records() / "pinned" / name;
  fs::create_directories(folder);
  remove_tree(spare);
  fs::create_directories(spare.parent_path());
  if (source.empty()) {
    copy_entry(folder, spare);
  }
  std::string record =
      (source.empty() ? spare.lexically_relative(layout.root) : source).native() + '\0';
  for (const std::string& file : files_in(folder)) {
    const Stamp stamp = settled_stamp(folder / file);
    record += fmt::format("{} {} {} {} {} {} {}{}", digest_at(folder / file), stamp.mode,
                          stamp.size, stamp.inode, stamp.modified, stamp.changed, file, '\0');
  }
  replace_file(record_of(layout, name), record, 0666);
}

Pinned::Pinned(const Layout& layout, const std::string& name)
    : name_(name), folder_(layout.root / name) {
  const fs::path path = record_of(layout, name);
  std::istringstream record(fs::exists(path) ? read_file(path) : "");
  std::string text;
  if (std::getline(record, text, '\0')) {
    source_ = layout.root / text;
  }
  Member file;
  Stamp& stamp = file.stamp;
  while (record >> file.digest >> stamp.mode >> stamp.size >> stamp.inode >> stamp.modified >>
             stamp.changed &&
         std::getline(record.ignore(), text, '\0')) {
    files_[text] = file;
  }
}

std::vector<std::string> Pinned::changes() {
  std::vector<std::string> changed;
  if (!is_pinned()) {
    return changed;
  }
  for (const std::string& path : files_in(folder_)) {
    if (!files_.contains(path)) {
      changed.push_back(path);
    }
  }
  for (auto& [path, file] : files_) {
    const Stamp now = stamp_of(folder_ / path);
    if (now == file.stamp) {
      continue;
    }
    if (now.mode == file.stamp.mode && digest_at(folder_ / path) == file.digest) {
      file.stamp = settled_stamp(folder_ / path);  // as after the campaign was moved
    } else {
      changed.push_back(path);
    }
  }
  return changed;
}

std::string Pinned::find_change() {
  const auto changed = changes();
  return changed.empty() ? "" : name_ + "/" + changed.front();
}

std::string Pinned::find_change_in(const fs::path& copy,
                                   const std::vector<fs::path>& entries) const {
  for (const auto& [path, file] : files_) {
    if (std::ranges::binary_search(entries, *fs::path(path).begin()) &&
        digest_at(copy / path) != file.digest) {
      return name_ + "/" + path;
    }
  }
  return "";
}

std::string Pinned::find_change_in_source() const {
  for (const auto& [path, file] : files_) {
    if (fs::is_regular_file(source_ / path) && sha256_of_file(source_ / path) != file.digest) {
      return source_ / path;
    }
  }
  return "";
}

void Pinned::restore() {
  if (fs::is_symlink(folder_)) {
    fs::remove(folder_);
  }
  for (const std::string& path : changes()) {
    remove_tree(folder_ / path);
    const auto file = files_.find(path);
    if (file == files_.end()) {
      continue;
    }
    std::error_code gone;
    const bool is_link = S_ISLNK(file->second.stamp.mode);
    const fs::path original = is_link ? source_ / path : fs::canonical(source_ / path, gone);
    if (digest_at(original) != file->second.digest) {
      throw Error(
          fmt::format("{} was changed, and cannot be restored since {} has changed too; put "
                      "back what the campaign started with, and resume",
                      (folder_ / path).string(), (source_ / path).string()));
    }
    copy_entry(original, folder_ / path);
    if (!is_link) {
      fs::permissions(folder_ / path, fs::perms(file->second.stamp.mode) & fs::perms::mask);
    }
    file->second.stamp = settled_stamp(folder_ / path);
  }
}

}  // namespace hame::campaign
