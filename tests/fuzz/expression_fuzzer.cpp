#include <hame/behavior/expression.hpp>
#include <hame/value/table.hpp>

#include "fuzz.hpp"

// A JSON object is a guard, and any other text a path.
void hame::fuzzing::fuzz(std::string_view input) {
  const ValueTable table;
  Names names;
  const Value json = table.try_parse(input);
  const Expression read =
      json.is_object() ? read_condition(json, names) : ref(parse_path(input, names, table));
  Blackboard board(table);
  const Value state = table.parse(R"({"a": [1, 2.5, "x", {"a": "[0]"}], "b": null, "c": 1e400})");
  for (Slot slot = 0; slot < names.size(); ++slot) {
    board.set(slot, slot % 2 == 0 ? state : state["a"].at(slot % 3));
  }
  to_string(read, names, table);
  const Value written = to_value(read, names, table);
  const Expression again = (json.is_object() ? read_condition : read_operand)(written, names);
  require(evaluate(again, board) == evaluate(read, board), "it means the same once it is saved");
}
