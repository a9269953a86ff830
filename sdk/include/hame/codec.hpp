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

}  // namespace hame::abi
