#include <hame/archive/package.hpp>
#include <hame/behavior/interpreter.hpp>
#include <hame/habit/habits.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "fuzz.hpp"

namespace hame::fuzzing {
namespace {

// Gives one value for everything, until it has had enough.
class Echo : public World {
 public:
  explicit Echo(Value value) : value_(value) {}

  Reply call(const Node&, Value, const Blackboard&) override { return reply(); }
  Reply test(const std::string&, Value) override { return reply(); }
  Reply ask(const Node&, const Blackboard&) override { return Reply::handoff("no model"); }
  void enter(const Node&) override {
    if (++nodes_ > 10'000) {
      throw Error("enough");
    }
  }

 private:
  Reply reply() const { return nodes_ % 7 == 0 ? Reply::failure("no") : Reply::of(value_); }

  Value value_;
  size_t nodes_ = 0;
};

// From an object with each entry's JSON, since a mutated archive hardly ever has sound digests.
Entries with_digests(Value json) {
  const Values make = json.values();
  Entries entries;
  std::vector<Values::Field> digests;
  for (const auto [name, content] : json.members()) {
    digests.emplace_back(name.text(),
                         make.string(digest_of(entries[name.str()] = to_json(content))));
  }
  entries[manifest_entry] = to_json(
      with_members(make.parse(to_json(json[manifest_entry])), {{"files", make.object(digests)}}));
  return entries;
}

}  // namespace

void fuzz(std::string_view input) {
  const ValueTable table;
  const Package package = input.starts_with("PK")
                              ? unpack_package(input, table)
                              : read_package(with_digests(table.parse(input)), table);
  package.listing();
  package.read_only();
  Echo world(table.parse(R"([{"id": "A1", "status": "lost", "total": 5}, {"id": 2}])"));
  Blackboard board(table);
  for (Slot slot = 0; slot < package.procedure.names.size(); ++slot) {
    board.set(slot, table.string("input"));
  }
  run(package.procedure, world, board);
  if (package.habits) {
    habit::listing(habit::read_habits(package.habits));
  }
}

}  // namespace hame::fuzzing
