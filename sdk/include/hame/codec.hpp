// The structs of the host and runner interfaces, as the JSON that crosses the boundary. The
// library that goes with a struct's header defines these for it.
#pragma once

#include <hame/error.hpp>

namespace hame::abi {

template <class Struct>
std::string to_wire(const Struct& value);

template <class Struct>
Struct from_wire(std::string_view json);

// Calls across the boundary with a sink for the reply and one for an error.
template <class Call>
std::string reply_of(Call call) {
  std::string reply;
  checked([&](hame_sink error) { return call(sink_into(reply), error); });
  return reply;
}

// Runs a call of a plugin and the reading of its reply. A fault that says nothing of its own, or
// comes from that reading, gets the plugin's name.
template <class Work>
auto blaming(const std::string& plugin, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    if (*error.what() != 0) {
      throw;
    }
    throw Error("the plugin " + plugin + " failed, and gave no message", error.code);
  } catch (const std::exception& error) {
    throw Error("the reply of the plugin " + plugin + " cannot be read: " + error.what());
  }
}

}  // namespace hame::abi
