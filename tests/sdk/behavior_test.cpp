#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <hame/behavior/interpreter.hpp>
#include <hame/behavior/procedure_codec.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

struct Variables {
  ValueTable table;
  Names names;
  Blackboard board{table};

  explicit Variables(std::string_view json) {
    for (const auto [name, value] : table.parse(json).members()) {
      board.set(names.slot(name.text()), value);
    }
  }

  std::string at(std::string_view path) {
    const Value found = resolve(parse_path(path, names, table), board);
    return found ? to_json(found) : "missing";
  }

  bool says(std::string_view condition) {
    return holds(read_condition(table.parse(condition), names), board);
  }
};

// Each tool returns its own name, apart from `fail`. The log has a letter for each call.
struct Letters : World {
  std::string log;

  Reply call(const Node& action, Value arguments, const Blackboard& board) override {
    const std::string& tool = action.as<Action>()->tool;
    log += tool.front() + arguments["x"].str();
    return tool == "fail" ? Reply::failure("it broke") : Reply::of(board.values().string(tool));
  }
  Reply test(const std::string&, Value) override { return Reply::abort("no predicates"); }
  Reply ask(const Node&, const Blackboard&) override { return Reply::abort("no model"); }
};

// The log, and then the status's first letter. In `tree`, A and B are calls and F one that fails.
std::string trace_of(std::string_view tree) {
  std::string json;
  for (const char c : tree) {
    json += c == 'A' ? R"({"type":"action","tool":"a","store":"out"})"
            : c == 'B'
                ? R"({"type":"action","tool":"b","arguments":{"x":{"ref":"x","optional":true}}})"
            : c == 'F' ? R"({"type":"action","tool":"fail"})"
                       : std::string(1, c);
  }
  const ValueTable table;
  const Procedure written = read_procedure(table.parse("{\"root\":" + json + "}"));
  const Procedure procedure = read_procedure(to_value(written));
  Letters world;
  Blackboard board(table);
  const Status status = run(procedure, world, board).status;
  return world.log + " " + "sfh"[static_cast<size_t>(status)];
}

TEST_CASE("paths follow jdsl's rules") {
  Variables vars(
      R"({"a": {"x.y": 1, "0": 2, "n": null}, "l": [5, 6], "i": "1", "t": true, "p.q": 7, "j": "{\"k\": [8]}", "r": [{"v": [1]}, {"v": [2, 3]}]})");
  const std::vector<std::pair<const char*, const char*>> cases{{"a[\"x.y\"]", "1"},
                                                               {"a['x.y']", "1"},
                                                               {"a.0", "2"},
                                                               {"a[0]", "missing"},
                                                               {"a.n", "null"},
                                                               {"l[-1]", "6"},
                                                               {"l.0", "5"},
                                                               {"l[ 2 ]", "missing"},
                                                               {"l[$i]", "6"},
                                                               {"l[$t]", "missing"},
                                                               {"l[$no]", "missing"},
                                                               {"p.q", "7"},
                                                               {"[0]", "missing"},
                                                               {"j.k[0]", "8"},
                                                               {"r[*].v[*]", "[1,2,3]"},
                                                               {"a[~]", R"(["x.y","0","n"])"},
                                                               {"t[*]", "missing"}};
  for (const auto& each : cases) {
    CAPTURE(each.first);
    CHECK(vars.at(each.first) == each.second);
  }
}

TEST_CASE("a path with any key survives being written down") {
  CHECK(rc::check([] {
    const ValueTable table;
    Names names;
    const auto key =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a0.[]\"'\\$*~ -")));
    const Path path{names.slot("root"), {Step::key(table.string(key)), Step::index(-1)}};
    RC_ASSERT(parse_path(to_string(path, names, table), names, table) == path);
  }));
}

TEST_CASE("conditions follow jdsl's rules") {
  Variables vars(R"({"n": null, "big": 18446744073709551617, "o": {"k": 1}})");
  for (const char* truth :
       {R"({"exists": "n"})", R"({"eq": [{"ref": "no"}, null]})", R"({"eq": [[1], [true]]})",
        R"({"gt": [{"ref": "big"}, 18446744073709551616]})", R"({"lt": ["B", "a"]})",
        R"({"lt": [[1, 2], [1, 3]]})", R"({"in": ["k", {"ref": "o"}]})", R"({"in": ["b", "abc"]})",
        R"({"and": []})", R"({"not": {"or": []}})",
        R"({"eq": [{"count": 1}, {"const": {"count": 1}}]})",
        R"({"mentions": ["Timed OUT!", "out timed"]})"}) {
    CAPTURE(truth);
    CHECK(vars.says(truth));
  }
  for (const char* untruth :
       {R"({"exists": {"ref": "no"}})", R"({"lt": [1, "2"]})", R"({"gte": [1, "2"]})",
        R"({"in": [1, "1"]})", R"({"eq": [true, "true"]})", R"({"eq": [false, null]})"}) {
    CAPTURE(untruth);
    CHECK_FALSE(vars.says(untruth));
  }
}

TEST_CASE("each node does as the manual says") {
  const std::vector<std::pair<const char*, const char*>> cases{
      {R"({"type":"sequence","children":[A,F,B]})", "af f"},
      {R"({"type":"selector","children":[F,A,B]})", "fa s"},
      {R"({"type":"optional","child":F})", "f s"},
      {R"({"type":"invert","child":A})", "a f"},
      {R"({"type":"repeat","child":A})", "aaa s"},
      {R"({"type":"repeat","child":F})", "f f"},
      {R"({"type":"repeat","child":A,"until":F,"max":2})", "afaf f"},
      {R"({"type":"repeat","child":A,"until":B})", "ab s"},
      {R"({"type":"sequence","children":[A,{"type":"check","key":"out","equals":" \"a\". "},B]})",
       "ab s"},
      {R"({"type":"selector","children":[{"type":"guard_call","predicate":"p"},A]})", " f"},
      {R"({"type":"selector","children":[{"type":"handoff"},A]})", " h"},
      {R"({"type":"action","tool":"a","arguments":{"x":{"ref":"no"}}})", " f"},
      {R"({"type":"action","tool":"fail","retry":{"attempts":2}})", "ff h"},
      {R"({"type":"action","tool":"fail","on_error":{"then":A}})", "fa s"},
      {R"({"type":"action","tool":"fail","on_error":{"when":{"and":[]}}})", "f s"},
      {R"({"type":"branch","cases":[{"when":{"and":[]},"then":F}],"else":A})", "f f"},
      {R"({"type":"for_each","as":"x","in":[1,2],"child":{"type":"sequence","children":[B,{"type":"done"},A]}})",
       "b1b2 s"},
      {R"({"type":"for_each","as":"x","in":[1,2],"indexes":[0,2],"child":B})", " f"},
      {R"({"type":"select","store":"x","take":"only","from":[1,2]})", " h"},
      {R"({"type":"select","store":"x","take":"max","from":[2,2],"by":{"ref":"x"}})", " h"},
      {R"({"type":"sequence","children":[{"type":"select","store":"x","take":"min","from":[3,1,2],"by":{"ref":"x"}},B]})",
       "b1 s"},
  };
  for (const auto& each : cases) {
    CAPTURE(each.first);
    CHECK(trace_of(each.first) == each.second);
  }
}

TEST_CASE("a malformed tree is refused") {
  for (const char* tree :
       {R"({"type":"loop"})", R"({"type":"sequence","children":[]})", R"({"type":"invert"})",
        R"({"type":"repeat","child":A,"max":0})", R"({"type":"repeat","child":A,"max":1.5})",
        R"({"type":"action"})", R"({"type":"action","tool":"a","arguments":{"x":{"y":1}}})",
        R"({"type":"guard","expression":{"eq":[1]}})",
        R"({"type":"guard","expression":{"near":[1,2]}})", R"({"type":"guard_call"})",
        R"({"type":"predict","signature":"none"})",
        R"({"type":"optional","id":"x","child":{"type":"done","id":"x"}})"}) {
    CAPTURE(tree);
    CHECK_THROWS_AS(trace_of(tree), Error);
  }
}

}  // namespace
}  // namespace hame
