#include <hame/model.hpp>

#include "suite.hpp"

namespace hame::plugin {
namespace {

// No server is at this address, and no network is needed to find that out.
void answers_or_says_why(const Subject& subject, std::string_view request) {
  const auto& model = subject.table<hame_model>(HAME_MODEL_INTERFACE);
  expect(model.complete, "`complete` is NULL");
  std::string reply;
  std::string error;
  if (model.complete(subject.services.table(), abi::borrow(request), abi::sink_into(reply),
                     abi::sink_into(error)) != HAME_OK) {
    expect(!error.empty(), "it fails, and gives no message");
    return;
  }
  const ValueTable table;
  const Value message = table.try_parse(reply);
  expect(message["role"].text() == "assistant" &&
             (message["text"].is_string() || message["tool_calls"].size() > 0),
         "its reply must be a JSON message whose `role` is assistant, with a string as `text`");
}

}  // namespace

Checks model_checks() {
  return {
      {"with no server, it answers or says why not",
       [](const Subject& subject) {
         answers_or_says_why(
             subject,
             R"({"model": "m", "url": "none://none", "messages": [{"role": "user", "text": "Yes?"}], "tools": [],
                 "schema": {"type": "object", "properties": {"answer": {"type": "boolean"}}}})");
       }},
      {"it survives a request with no messages", [](const Subject& subject) {
         answers_or_says_why(subject, R"({"model": "", "url": "none://none", "messages": []})");
       }}};
}

}  // namespace hame::plugin
