// A verb is a class with `int run(const Services&, Arguments)`, which returns the exit code:
//
//   HAME_COMMAND(Greet, "greet", "Say hello");
#pragma once

#include <span>

#include <hame/abi/command.h>
#include <hame/plugin.hpp>
#include <hame/services.hpp>

namespace hame {

// The command line, from the verb's first word on.
using Arguments = std::span<const char* const>;

namespace abi {

template <class Command>
inline constexpr hame_command command_table{
    [](const hame_services* services, int argc, const char* const* argv, hame_sink error) {
      int code = HAME_OK;
      const int failure = guarded(error, [&] {
        code = Command{}.run(Services(services), Arguments(argv, static_cast<size_t>(argc)));
      });
      return failure == HAME_OK ? code : failure;
    }};

}  // namespace abi
}  // namespace hame

#define HAME_COMMAND(Class, name, summary) \
  HAME_PLUGIN("command", name, summary, HAME_COMMAND_INTERFACE, &::hame::abi::command_table<Class>)
