#include "teacher.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/value/json.hpp>

namespace teacher {
namespace {

using Type = Statement::Type;
using Statements = std::vector<Statement>;

constexpr std::array statuses{"open", "held", "closed"};
constexpr int deepest = 3;
constexpr unsigned most_attempts = 3;

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  Program generate() && {
    const size_t account = program_.variables++;
    program_.statements.push_back({.type = Type::call, .tool = "get_account", .defines = account});
    std::ranges::move(block({{account, true}}, 0), std::back_inserter(program_.statements));
    return std::move(program_);
  }

 private:
  struct Variable {
    size_t index;
    bool has_rows;
    std::set<std::string> tested;  // testing a field twice would make code that never runs
  };
  using Scope = std::vector<Variable>;

  size_t below(size_t limit) { return random_() % limit; }
  bool one_in(size_t count) { return below(count) == 0; }

  Statements block(Scope scope, int depth) {
    Statements statements;
    for (size_t count = 1 + below(depth == 0 ? 3 : 2); count > 0; --count) {
      const bool nests = depth < deepest && (depth == 0 ? !one_in(4) : one_in(2));
      statements.push_back(nests ? compound(scope, depth) : call(scope));
    }
    return statements;
  }

  Statement call(Scope& scope) {
    const Type type = one_in(5) ? Type::retry : one_in(12) ? Type::fallback : Type::call;
    const char* manner = type == Type::retry ? "_flaky" : type == Type::fallback ? "_fragile" : "";
    const size_t variable = program_.variables++;
    Statement made{type,
                   fmt::format("{}_{}{}", one_in(2) ? "get" : "do", letters(variable), manner)};
    made.arguments.push_back({"id", {scope.back().index, "id"}});
    if (one_in(2)) {
      made.arguments.push_back(
          {"quantity", {scope[below(scope.size())].index, one_in(2) ? "size" : "rank"}});
    }
    if (one_in(4)) {
      made.arguments.push_back({"owner", {scope[below(scope.size())].index, "id"}});
    }
    made.has_constant = one_in(4);
    made.has_template = one_in(8);
    made.defines = variable;
    note(made.has_template, "template");
    note(type == Type::retry, "retry");
    note(type == Type::fallback, "fallback");
    if (!is_write(made.tool)) {
      scope.push_back({variable, true});
    }
    return made;
  }

  Statement compound(Scope scope, int depth) {
    note(depth == deepest - 1, "three deep");
    Variable& latest = scope.back();
    Statement made{latest.has_rows && one_in(2) ? (one_in(2)   ? Type::loop
                                                   : one_in(4) ? Type::pages
                                                               : Type::filter)
                                                : Type::branch};
    if (made.type == Type::branch) {
      if (latest.tested.size() == 2) {
        return call(scope);
      }
      made.test = test(latest);
      note(true, made.test.equals.empty() ? "threshold branch" : "equality branch");
      made.body = block(scope, depth + 1);
      made.otherwise = one_in(2) ? block(scope, depth + 1) : Statements();
      return made;
    }
    note(true, made.type == Type::loop    ? "loop"
               : made.type == Type::pages ? "pagination"
                                          : "filter");
    made.list = {latest.index, one_in(2) ? "items" : "notes"};
    made.defines = program_.variables++;
    made.tool = "get_page_" + letters(made.defines);
    scope.push_back({made.defines, made.type != Type::pages && latest.has_rows && depth == 0});
    if (made.type == Type::filter) {
      made.test = test(scope.back());
    }
    made.body = block(scope, depth + 1);
    return made;
  }

  Test test(Variable& variable) {
    const bool on_status =
        variable.tested.contains("amount") || (!variable.tested.contains("status") && one_in(2));
    variable.tested.insert(on_status ? "status" : "amount");
    return on_status ? Test{{variable.index, "status"}, statuses.at(below(statuses.size()))}
                     : Test{{variable.index, "amount"}, "", static_cast<int>(70 + below(61))};
  }

  void note(bool is_used, const char* construct) {
    if (is_used) {
      program_.constructs.insert(construct);
    }
  }

  static std::string letters(size_t number) {
    return {static_cast<char>('a' + number / 26 % 26), static_cast<char>('a' + number % 26)};
  }

  std::mt19937_64 random_;
  Program program_;
};

class Player {
 public:
  Player(World& world, Values values, size_t variables)
      : world_(world), make_(values), variables_(variables) {}

  void play(const Statements& statements) {
    for (const Statement& statement : statements) {
      if (statement.type == Type::branch) {
        play(passes(statement.test) ? statement.body : statement.otherwise);
      } else if (statement.type == Type::pages) {
        page_through(statement);
      } else if (statement.type == Type::loop || statement.type == Type::filter) {
        loop(statement, value_of(statement.list));
      } else {
        call(statement);
      }
    }
  }

 private:
  Value value_of(const Field& field) const { return variables_[field.variable][field.key]; }

  bool passes(const Test& test) const {
    return test.equals.empty() ? value_of(test.field).number() >= test.at_least
                               : value_of(test.field).text() == test.equals;
  }

  void loop(const Statement& statement, Value rows) {
    for (const Value row : rows.items()) {
      variables_[statement.defines] = row;
      if (statement.type != Type::filter || passes(statement.test)) {
        play(statement.body);
      }
    }
  }

  void page_through(const Statement& statement) {
    for (Value cursor; !cursor.is_null();) {
      const Value page = world_
                             .call(statement.tool,
                                   make_.object({{"id", value_of({statement.list.variable, "id"})},
                                                 {"cursor", cursor}}))
                             .result;
      loop(statement, page["items"]);
      cursor = page["next"];
    }
  }

  void call(const Statement& statement) {
    std::vector<Values::Field> fields{
        {"email", statement.arguments.empty() ? world_.customer() : Value()}};
    for (const auto& [name, field] : statement.arguments) {
      fields.emplace_back(name, value_of(field));
    }
    fields.emplace_back("priority", statement.has_constant ? make_.number(2) : Value());
    fields.emplace_back("note",
                        statement.has_template
                            ? make_.string(fmt::format("See {} today", fields[1].second.text()))
                            : Value());
    const Value arguments = make_.object(fields);
    Value result = world_.call(statement.tool, arguments).result;
    for (unsigned attempt = 1; !result && statement.type == Type::retry && attempt < most_attempts;
         ++attempt) {
      result = world_.call(statement.tool, arguments).result;
    }
    variables_[statement.defines] =
        result
            ? result
            : world_
                  .call(statement.tool.substr(0, statement.tool.rfind('_')) + "_spare", arguments)
                  .result;
  }

  World& world_;
  Values make_;
  std::vector<Value> variables_;
};

}  // namespace

Value World::customer() const {
  return values_.string(fmt::format("user{}@example.com", seed_));
}

Value World::record(std::mt19937_64& random, int depth) const {
  const auto rows = [&] {
    std::vector<Value> made(depth > 0 ? random() % 5 : 0);
    std::ranges::generate(made, [&] { return record(random, depth - 1); });
    return depth > 0 ? values_.array(made) : Value();
  };
  return values_.object({{"id", values_.string(fmt::format("R{}", random() % 100'000'000))},
                         {"status", values_.string(statuses.at(random() % statuses.size()))},
                         {"amount", values_.number(random() % 200)},
                         {"size", values_.number(1 + random() % 3)},
                         {"rank", values_.number(1 + random() % 3)},
                         {"items", rows()},
                         {"notes", rows()}});
}

const Call& World::call(const std::string& tool, Value arguments) {
  // Who makes the call may order its arguments differently.
  const std::string key =
      fmt::format("{} {} {} {}", seed_, tool, arguments["id"].text(), arguments["cursor"].text());
  std::mt19937_64 random(std::stoull(hame::sha256(key).substr(0, 15), nullptr, 16));
  const unsigned failures = random() % 2 == 0 ? 0 : 1 + random() % (most_attempts - 1);
  if (tool.ends_with("_flaky") && attempts_[key]++ % (failures + 1) < failures) {
    return calls.emplace_back(
        Call{tool, arguments, {}, fmt::format("timeout after {} ms", 1000 + random() % 999)});
  }
  if (tool.ends_with("_fragile") && failures > 0) {
    return calls.emplace_back(Call{tool, arguments, {}, "service unavailable"});
  }
  Value result =
      is_write(tool) ? values_.object({{"ok", values_.boolean(true)}}) : record(random, 2);
  if (tool.starts_with("get_page_")) {
    const Value next = random() % 2 == 0
                           ? values_.null()
                           : values_.string(fmt::format("c{}", random() % 1'000'000));
    result = values_.object({{"items", record(random, 1)["items"]}, {"next", next}});
  }
  return calls.emplace_back(Call{tool, arguments, result});
}

Program Program::generate(uint64_t seed) {
  return Generator(seed).generate();
}

void Program::run(World& world, Values values) const {
  Player(world, values, variables).play(statements);
}

}  // namespace teacher
