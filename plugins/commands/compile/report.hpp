// The compile report, for people.
#pragma once

#include <hame/compiler/compiler.hpp>

namespace hame::compile {

struct Request {
  std::string capture;
  std::string out;
  CompilerOptions options;
  bool estimates = true;
};

void print_report(Value report, const Request& request);

// What to do next, with commands that can be pasted.
void print_hints(Value report, const Request& request);

}  // namespace hame::compile
