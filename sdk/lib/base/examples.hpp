// The examples that end a verb's help.
#pragma once

#include <string>

namespace hame {

// `verb` is such as "hame package run". "" if it has none.
std::string examples_of(const std::string& verb);

}  // namespace hame
