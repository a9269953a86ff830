// Failures, and how they and text cross the C boundary.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <hame/abi/plugin.h>

namespace hame {

// The message is shown to the user as it is: name the file, the line and the fix.
struct Error : std::runtime_error {
  explicit Error(const std::string& message, int exit_code = HAME_FAILED)
      : std::runtime_error(message), code(exit_code) {}
  int code;
};

struct UsageError : Error {
  explicit UsageError(const std::string& message) : Error(message, HAME_USAGE) {}
};

namespace abi {

inline std::string_view view(hame_text text) {
  return {text.data, text.size};
}
inline hame_text borrow(std::string_view text) {
  return {text.data(), text.size()};
}
inline void write(hame_sink sink, std::string_view text) {
  sink.write(sink.self, borrow(text));
}

inline hame_sink sink_into(std::string& out) {
  return {&out,
          [](void* self, hame_text text) { *static_cast<std::string*>(self) += view(text); }};
}

// Runs `work` for a caller across the boundary: an exception becomes a code and a message.
template <class Work>
int guarded(hame_sink error, Work work) noexcept {
  try {
    work();
    return HAME_OK;
  } catch (const Error& failure) {
    write(error, failure.what());
    return failure.code;
  } catch (const std::exception& other) {
    write(error, other.what());
    return HAME_FAILED;
  }
}

// The reverse: calls across the boundary with an error sink, and throws if the call failed.
template <class Call>
void checked(Call call) {
  std::string error;
  if (const int code = call(sink_into(error)); code != HAME_OK) {
    throw Error(error, code);
  }
}

// A list of C strings that ends with NULL, borrowed from `strings`.
inline std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> list;
  list.reserve(strings.size() + 1);
  for (const std::string& text : strings) {
    list.push_back(text.c_str());
  }
  list.push_back(nullptr);
  return list;
}

}  // namespace abi
}  // namespace hame
