#include <fmt/format.h>

#include <hame/value/arguments.hpp>
#include <hame/value/json.hpp>

namespace hame {

void check_arguments(Value schema, Value arguments) {
  for (const Value name : schema["required"].items()) {
    if (!arguments[name] || arguments[name].is_null()) {
      throw Error(fmt::format("the argument `{}` is missing", name.text()));
    }
  }
  for (const auto [name, value] : arguments.members()) {
    const Value wanted = schema["properties"][name]["type"];
    const std::string_view type =
        wanted.text() == "number" && value.is_number() ? "number" : type_name(value);
    if (schema["additionalProperties"].text() == "false" && !schema["properties"][name]) {
      throw Error(fmt::format("there is no argument `{}`", name.text()));
    }
    if (wanted.is_string() && !value.is_null() && type != wanted.text()) {
      throw Error(
          fmt::format("the argument `{}` must be of the type {}", name.text(), wanted.text()));
    }
  }
}

}  // namespace hame
