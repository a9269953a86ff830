// Translates between a host's names for tools and arguments, and those that harnesses use.
#pragma once

#include <hame/host_types.hpp>
#include <hame/value.hpp>

namespace hame {

struct Dialect {
  // The host's name first. Where two share a name, the first is the translation.
  using Names = std::vector<std::pair<std::string_view, std::string_view>>;

  struct Tool {
    std::string_view host_name;
    std::string_view name;
    Names arguments;
  };
  std::vector<Tool> tools;

  // The host's names for a delegate's tools. Those that it has no name for are left out.
  std::vector<std::string> host_names(const std::vector<std::string>& names) const;

  // The payload with its `tool_name` and `tool_input` translated, and `file_path` absolute.
  Value translated(Value payload) const;

  // The reverse, for the arguments that a hook gave to the host's tool.
  Value host_input(std::string_view host_name, Value input) const;
};

// A shell command's result, as hooks expect it.
Value shell_response(Value output);

// For a host that has no events for delegates: adds the one that goes with the last payload, if
// that is about the call of a delegate.
void add_delegate_event(std::vector<Value>& payloads, Value report);

}  // namespace hame
