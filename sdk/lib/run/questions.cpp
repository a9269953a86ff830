#include <algorithm>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/run/questions.hpp>
#include <hame/run/schema.hpp>
#include <hame/value/edit.hpp>

namespace hame::package {
namespace {

constexpr std::string_view question_text =
#include "question.md.inc"
    ;
constexpr std::string_view answer_form_text =
#include "answer_form.md.inc"
    ;
constexpr std::string_view second_try_text =
#include "second_try.md.inc"
    ;

Value rows_of(const Signature& signature, const Blackboard& board) {
  return signature.purpose && signature.purpose->rows
             ? evaluate(*signature.purpose->rows, board).decoded()
             : Value();
}

// An index must be one of the rows that this run has.
Value schema_for(const Signature& signature, Value rows) {
  if (!rows) {
    return signature.schema;
  }
  const Value last = rows.values().number(static_cast<int64_t>(rows.size()) - 1);
  const Value items = signature.schema["items"];
  return items ? with_members(signature.schema,
                              {{"items", with_members(items, {{"maximum", last}})}})
               : with_members(signature.schema, {{"maximum", last}});
}

// Servers constrain only objects, and the strict ones do not know `uniqueItems`.
Value wrapped(Value schema) {
  const Values make = schema.values();
  return make.object(
      {{"type", make.string("object")},
       {"properties", make.object({{"answer", with_members(schema, {{"uniqueItems", Value()}})}})},
       {"required", make.parse(R"(["answer"])")},
       {"additionalProperties", make.boolean(false)}});
}

// A server that ignores the schema gives a bare answer, perhaps in a code fence.
Value read_answer(std::string_view reply, Value schema, std::string_view name) {
  const Values make = schema.values();
  std::string_view text = trim(reply);
  if (text.starts_with("```") && text.ends_with("```") && text.contains('\n')) {
    text = trim(text.substr(text.find('\n')), "` \r\n");
  }
  const std::string_view type = schema["type"].text();
  const Value json = make.try_parse(text);
  if (json.size() == 1 && (json["answer"] || json[name])) {
    return json.at(0);
  }
  if (const std::string word = lower(trim(text, ".")); type == "boolean") {
    const bool is_yes = word == "true" || word == "yes" || word == "1";
    return is_yes || word == "false" || word == "no" || word == "0" ? make.boolean(is_yes)
                                                                    : make.string(text);
  }
  return json && (type != "string" || json.is_string()) ? json : make.string(text);
}

// What ends a conversation is always text, so only a text's schema applies to it.
Reply last_word(Value answer, Value schema) {
  if (answer.text().empty()) {
    return Reply::failure("the model's answer was blank");
  }
  const std::string fault = schema["type"].text() == "string" ? violation(schema, answer) : "";
  return fault.empty() ? Reply::of(answer)
                       : Reply::failure(fmt::format("the model's answer was {:.200}: {}",
                                                    to_json(answer), fault));
}

}  // namespace

std::string wire_name(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return !is_digit(c) && !is_lower(c) && !is_upper(c) && c != '-'; }, '_');
  return name;
}

Reply Questioner::predict(const Signature& signature, const Blackboard& board) {
  const Value rows = rows_of(signature, board);
  if (rows && rows.size() == 0) {
    return signature.schema["items"] ? Reply::of(board.values().array({}))
                                     : Reply::handoff("there is no row to choose");
  }
  const Value schema = schema_for(signature, rows);
  const std::string& name = procedure_.names[signature.output];
  ModelRequest request =
      start(signature, board,
            fmt::format(fmt::runtime(answer_form_text), fmt::arg("schema", to_json(schema))));
  request.schema = to_json(wrapped(schema));
  for (bool is_last = false;; is_last = true) {
    const Value answer = read_answer(take_turn(request).text, schema, name);
    const std::string fault = answer.is_string() && trim(answer.text()).empty()
                                  ? "It is blank."
                                  : violation(schema, answer);
    if (fault.empty()) {
      return Reply::of(answer);
    }
    if (is_last) {
      return Reply::failure(
          fmt::format("the model's answer for `{}` was {:.200} on the second try: {}", name,
                      to_json(answer), fault));
    }
    request.messages.push_back(
        {"user", fmt::format(fmt::runtime(second_try_text), fmt::arg("fault", fault))});
  }
}

Reply Questioner::react(const Signature& signature, int64_t max_steps, const Blackboard& board,
                        Toolbox& tools) {
  const Values make = board.values();
  ModelRequest request = start(signature, board, "");
  for (const std::string& tool : signature.tools) {
    request.tools.emplace_back(tools.describe(tool)).name = wire_name(tool);
  }
  for (int64_t step = 0; step < max_steps; ++step) {
    const ModelMessage turn = take_turn(request);
    if (turn.tool_calls.empty()) {
      return last_word(make.string(trim(turn.text)), signature.schema);
    }
    for (const ModelToolCall& call : turn.tool_calls) {
      const auto tool = std::ranges::find(signature.tools, wire_name(call.name), wire_name);
      const Value arguments = make.try_parse(trim(call.arguments).empty() ? "{}" : call.arguments);
      Reply reply = tool == signature.tools.end() ? Reply::failure("there is no such tool")
                    : arguments.is_object()
                        ? tools.call(*tool, arguments)
                        : Reply::failure("the arguments are not a JSON object");
      if (reply.type == Reply::Type::abort) {
        return reply;
      }
      request.messages.push_back(
          {"tool",
           reply.type == Reply::Type::value ? to_text(reply.value) : "error: " + reply.reason,
           {},
           call.id});
    }
  }
  return Reply::failure(fmt::format("the model had not finished after {} turns", max_steps));
}

ModelRequest Questioner::start(const Signature& signature, const Blackboard& board,
                               const std::string& form) const {
  const Value rows = rows_of(signature, board);
  std::string shown;
  for (const auto& [name, slot] : signature.inputs) {
    if (!rows || !(board[slot].decoded() == rows)) {
      shown += fmt::format("- {}: {}\n", name, to_json(board[slot]));
    }
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    shown += fmt::format("- row {}: {}\n", i, to_json(rows.at(i)));
  }
  ModelRequest request{model_.id, model_.url};
  if (!signature.system.empty()) {
    request.messages.push_back({"system", signature.system});
  }
  const std::string question =
      fmt::format(fmt::runtime(question_text), fmt::arg("instruction", signature.instruction),
                  fmt::arg("shown", shown), fmt::arg("form", form));
  request.messages.push_back({"user", std::string(trim(question))});
  return request;
}

const ModelMessage& Questioner::take_turn(ModelRequest& request) {
  before_each_turn_();
  ++model_calls_;
  return request.messages.emplace_back(complete(services_, model_.plugin, request));
}

}  // namespace hame::package
