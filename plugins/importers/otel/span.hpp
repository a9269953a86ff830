// What Hame keeps of a span. Values are JSON text, and "" where the span has none.
#pragma once

#include <hame/value.hpp>

namespace hame::otel {

// A call that a model asked for, or a result that it was shown.
struct Mention {
  std::string id;
  std::string tool;
  std::string value;
};

struct Span {
  std::string trace;
  std::string id;

  std::string start;  // as text that sorts by time
  std::string end;
  std::string conversation;
  uint64_t line = 0;

  // Of a tool's span.
  bool is_tool = false;
  Mention call;
  std::string result;
  bool failed = false;

  // Of a model's span.
  bool is_model = false;
  std::vector<std::string> user_said;
  std::vector<Mention> shown;
  std::string reply;
  std::vector<Mention> asked;
};

// From OTLP JSON, or from the flat form that SDKs and viewers export.
Span read_span(Value source);

// The object that Python's repr() of a dict stands for; missing if the text is not one.
Value from_python(Values values, std::string_view text);

}  // namespace hame::otel
