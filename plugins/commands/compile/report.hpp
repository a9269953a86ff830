// The compile report, for people.
#pragma once

#include <hame/compiler/compiler.hpp>

namespace hame::compile {

// `written` is the package's path, or "".
void print_report(Value report, const std::string& capture, const CompilerOptions& options,
                  const std::string& written);

}  // namespace hame::compile
