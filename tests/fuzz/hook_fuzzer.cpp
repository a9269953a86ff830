#include <hame/abi/host.h>

#include "events.hpp"

void hame::fuzzing::fuzz(std::string_view input) {
  const auto [name, text] = plugin_and_rest(input);
  const auto& host = services().find<hame_host>("host", name, HAME_HOST_INTERFACE);
  const hame_text payload = abi::borrow(text);
  std::string error;
  std::string payloads;
  if (host.read_hook(payload, abi::sink_into(payloads), abi::sink_into(error)) == HAME_OK) {
    require(payloads.starts_with('['), "the payloads are an array");
  }
  std::string answer;
  host.answer_hook(payload, abi::borrow(R"({"blocked": true, "reason": "no"})"),
                   abi::sink_into(answer), abi::sink_into(error));
  host.read_events(payload, &checking_target, abi::sink_into(error));
}
