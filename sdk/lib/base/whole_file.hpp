// For an input that is of no use in part.
#pragma once

#include <hame/base/file.hpp>

namespace hame {

// Throws if it is over `largest`, which is a whole number of KiB. A plain file is then not read.
// `read_file` with no `most`, and `read_standard_input`, do the same at 256 MiB.
std::string read_whole(const fs::path& path, size_t largest);

}  // namespace hame
