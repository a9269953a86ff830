// What each verb of `hame package` does, once its command line is parsed. Each gives the exit
// code.
#pragma once

#include <hame/archive/package.hpp>
#include <hame/services.hpp>

namespace hame::package {

int inspect(const std::string& path, bool json);
int verify(const std::string& path, bool json);

}  // namespace hame::package
