// A bare repository with one line of history, whose files are read and added in memory.
#pragma once

#include <functional>
#include <map>

#include <hame/git/repository.hpp>

namespace hame::git {

using Files = std::map<std::string, std::string>;

// "" if there is no such reference.
std::string tip_of(const Repository& repository, const std::string& reference);
void set_tip(const Repository& repository, const std::string& reference,
             const std::string& commit);

// The plain files whose paths are wanted. `commit` may be "".
Files files_of(const Repository& repository, const std::string& commit,
               const std::function<bool(const std::string& path)>& is_wanted);

// The parent's files, and these over them. `parent` may be "".
std::string commit_files(const Repository& repository, const std::string& parent,
                         const Files& files, const std::string& message);

// A commit that has both, which is one of them if it has the other. Either may be "". Throws,
// naming the file, if both changed one.
std::string merge(const Repository& repository, const std::string& ours,
                  const std::string& theirs);

}  // namespace hame::git
