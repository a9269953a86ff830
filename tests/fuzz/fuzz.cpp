#include "fuzz.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <hame/base/file.hpp>

#include "app/runtime.hpp"

namespace hame::fuzzing {

void require(bool holds, std::string_view what) {
  if (!holds) {
    fmt::print(stderr, "It does not hold that {}\n", what);
    std::abort();
  }
}

std::string as_file(std::string_view bytes) {
  static const std::string path = fmt::format("/proc/self/fd/{}", memfd_create("input", 0));
  write_file(path, bytes);
  return path;
}

Services services() {
  static core::Console console;
  static const core::Runtime runtime({}, console);
  return Services(runtime.services());
}

}  // namespace hame::fuzzing

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  for (const char* kind : {"importer", "host"}) {
    hame::fuzzing::services().list(kind);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    hame::fuzzing::fuzz({data, size});
  } catch (const hame::Error& refusal) {
    hame::fuzzing::require(*refusal.what() != '\0', "a refusal has a message");
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
