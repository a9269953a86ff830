#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/harness/needs.hpp>
#include <hame/harness/parts.hpp>

namespace hame {
namespace {

constexpr size_t most_files = 20'000;
constexpr uintmax_t most_bytes = uintmax_t{1} << 30;

void check_link(const SourceFile& file, const fs::path& link) {
  std::error_code broken;
  const fs::path target = fs::canonical(link, broken).lexically_relative(file.root());
  const std::string written = fs::read_symlink(link);
  if (broken) {
    file.fail(1, fmt::format("this link to {} leads nowhere; remove it", written));
  } else if (*target.begin() == ".." || std::ranges::any_of(target, is_litter)) {
    file.fail(
        1, fmt::format("this link to {} leaves the harness's folder; copy the file in", written));
  }
}

}  // namespace

bool is_litter(const fs::path& name) {
  return name == ".git" || name == ".kapso" || name == "__pycache__" || name == ".DS_Store" ||
         name == ".venv" || name.extension() == ".swp" || name.native().ends_with('~') ||
         is_dotenv(name);
}

FileDigests list_files(const fs::path& root, Findings& findings) {
  FileDigests files;
  uintmax_t bytes = 0;
  for (auto entry = fs::recursive_directory_iterator(root); entry != end(entry); ++entry) {
    const fs::path& path = entry->path();
    const std::string name = path.lexically_relative(root);
    const SourceFile file(root, name, findings);
    if (is_litter(path.filename())) {
      entry.disable_recursion_pending();
    } else if (files.size() == most_files) {
      file.fail(1,
                "the harness has over 20,000 files; keep data and installed packages elsewhere");
      break;
    } else if (entry->is_symlink()) {
      check_link(file, path);
      files[name] = "link:" + sha256(fs::read_symlink(path).native());
    } else if (entry->is_regular_file()) {
      bytes += entry->file_size();
      if (bytes > most_bytes) {
        file.fail(1, "with it the harness is over 1 GiB; keep data and models elsewhere");
        break;
      }
      files[name] = sha256_of_file(path);
    } else if (!entry->is_directory()) {
      file.fail(1, "it is neither a file nor a folder; remove it");
    }
  }
  return files;
}

std::string hash_of(const FileDigests& files) {
  Sha256 hasher;
  for (const auto& [name, digest] : files) {
    hasher.add(name).add({"\0", 1}).add(digest).add("\n");
  }
  return hasher.finish();
}

}  // namespace hame
