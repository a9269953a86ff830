// What each verb of `hame package` does, once its command line is parsed. Each gives the exit
// code.
#pragma once

#include <optional>

#include <hame/archive/package.hpp>
#include <hame/services.hpp>

namespace hame::package {

// `page` is where to write it as HTML, or "" for stdout.
int inspect(const std::string& path, bool json, const std::optional<std::string>& page);
int verify(const std::string& path, bool json);

}  // namespace hame::package
