// The core's side of the C boundary: text, sinks, and failures as exit codes.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <hame/abi/plugin.h>

namespace hame::core {

struct Failure : std::runtime_error {
  explicit Failure(const std::string& message, int exit_code = HAME_FAILED)
      : std::runtime_error(message), code(exit_code) {}
  int code;
};

inline std::string_view view(hame_text text) {
  return {text.data, text.size};
}
inline hame_text borrow(std::string_view text) {
  return {text.data(), text.size()};
}

inline hame_sink sink_into(std::string& out) {
  return {&out,
          [](void* self, hame_text text) { *static_cast<std::string*>(self) += view(text); }};
}

inline void write(hame_sink sink, std::string_view text) {
  sink.write(sink.self, borrow(text));
}

// Runs `work`, which returns an exit code, and keeps its exceptions from crossing the boundary.
template <class Work>
int guarded(hame_sink error, Work work) noexcept {
  try {
    return work();
  } catch (const Failure& failure) {
    write(error, failure.what());
    return failure.code;
  } catch (const std::exception& other) {
    write(error, other.what());
    return HAME_FAILED;
  }
}

}  // namespace hame::core
