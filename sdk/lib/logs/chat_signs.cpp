#include <hame/logs/conversations.hpp>
#include <hame/logs/outline.hpp>

namespace hame {

ChatSigns::ChatSigns(std::string_view head) {
  const Outline first(head, 4, 1);
  const std::initializer_list<std::string> requests{"", "request.", "request.body.", "body."};
  for (const std::string& in : requests) {
    is_chat |= first.has_any({in + "messages", in + "input.role"}) ||
               (first.has(in + "input") && first.has_any({in + "model", "response"}));
  }
  is_chat |= first.has_any({"role", "object=response", "choices"});
  // These are the transcripts of hosts, and Hame's own episodes.
  is_chat &= !first.has_any({"sessionId", "info.id", "steps", "kind", "attributes"});
  if (!is_chat) {
    return;
  }
  const Outline all(head, 5, SIZE_MAX);
  for (const std::string& in : requests) {
    for (const std::string& message : {in + "messages.", in}) {
      has_blocks |=
          all.has_any({message + "content.type=tool_use", message + "content.type=tool_result"});
      has_functions |=
          all.has_any({message + "tool_calls", message + "function_call", message + "role=tool"});
    }
    has_blocks |= all.has(in + "tools.input_schema");
    has_functions |= all.has_any({in + "tools.function", in + "input"});
  }
  for (const std::string in : {"", "response.", "response.body."}) {
    has_blocks |= all.has(in + "stop_reason");
    has_functions |= all.has_any({in + "choices", in + "object=response"});
  }
}

}  // namespace hame
