#include <array>
#include <utility>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>
#include <rapidcheck.h>

#include <hame/value/decimal.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

std::string any_text() {
  const std::vector<std::string> pieces{"a",      "\"", "\\", "\n", "\x01", "é",
                                        "\u2028", "😀", ".",  "]",  " "};
  std::string text;
  for (int count = *rc::gen::inRange(0, 5); count > 0; --count) {
    text += *rc::gen::elementOf(pieces);
  }
  return text;
}

Value any_value(Values make, int depth) {
  const int kind = *rc::gen::inRange(0, depth > 0 ? 6 : 4);
  std::vector<Value> items(kind < 4 ? 0 : *rc::gen::inRange<size_t>(0, 4));
  std::vector<Values::Field> fields;
  for (Value& item : items) {
    item = any_value(make, depth - 1);
    fields.emplace_back(make.string(any_text() + std::to_string(fields.size())).text(), item);
  }
  const std::array choices{make.null(),
                           make.boolean(*rc::gen::arbitrary<bool>()),
                           make.number(*rc::gen::arbitrary<int64_t>()),
                           make.string(any_text()),
                           make.array(items),
                           make.object(fields)};
  return choices.at(static_cast<size_t>(kind));
}

TEST_CASE("what is written is read back as the very same value") {
  CHECK(rc::check([] {
    const ValueTable table;
    const Value value = any_value(table, 3);
    RC_ASSERT(table.parse(to_json(value)).id() == value.id());
    RC_ASSERT(table.parse(to_pretty_json(value)).id() == value.id());
  }));
}

TEST_CASE("a byte is escaped wherever it stands in a text of any length") {
  const ValueTable table;
  const std::vector<std::pair<std::string, std::string>> spellings{
      {"\"", "\\\""},      {"\\", "\\\\"}, {"\n", "\\n"}, {"\x1f", "\\u001f"},
      {{'\0'}, "\\u0000"}, {" ", " "},     {"é", "é"}};
  for (const auto& [plain, spelled] : spellings) {
    for (size_t before = 0; before < 20; ++before) {
      for (size_t after = 0; after < 20; ++after) {
        const auto among_others = [&](const std::string& text) {
          return std::string(before, '!') + text + std::string(after, '#');
        };
        const std::string json = '"' + among_others(spelled) + '"';
        REQUIRE(to_json(table.string(among_others(plain))) == json);
        REQUIRE(table.parse(json).text() == among_others(plain));
      }
    }
  }
}

TEST_CASE("a copy is the value that its text gives, and nothing else is copied") {
  CHECK(rc::check([] {
    const ValueTable from;
    const ValueTable to;
    const ValueTable parsed;
    std::vector<ValueId> ids{0};
    std::vector<std::string> texts;
    for (int count = *rc::gen::inRange(1, 40); count > 0; --count) {
      const Value value = any_value(from, 3);
      ids.push_back(value.id());
      parsed.parse(texts.emplace_back(to_json(value)));
    }
    to.copy_from(from, ids);
    RC_ASSERT(ids[0] == 0U);
    for (size_t i = 0; i < texts.size(); ++i) {
      RC_ASSERT(to.parse(texts[i]).id() == ids[i + 1]);
    }
    RC_ASSERT(to.count() == parsed.count());
  }));
}

TEST_CASE("a copy is equal to another spelling that the table has") {
  const ValueTable from;
  const ValueTable to;
  const Value there = to.parse(R"({"a": 1, "b": [2]})");
  std::array ids{from.parse(R"({"b": [2.0], "a": 1e0})").id()};
  to.copy_from(from, ids);
  CHECK(to[ids[0]] == there);
  CHECK(ids[0] != there.id());
}

TEST_CASE("text that is cut short is never taken for JSON") {
  CHECK(rc::check([] {
    const ValueTable table;
    const std::string json = to_json(table.object({{"a", any_value(table, 3)}}));
    RC_ASSERT(!table.try_parse(json.substr(0, *rc::gen::inRange<size_t>(0, json.size()))));
  }));
}

TEST_CASE("decimals are ordered as the numbers that they spell") {
  CHECK(rc::check([](int32_t a, int32_t b) {
    RC_ASSERT((Decimal(std::to_string(a) + ".0e1") <=> Decimal(std::to_string(10LL * b))) ==
              (a <=> b));
  }));
}

TEST_CASE("equal values have one identity, and each keeps its own spelling") {
  const ValueTable table;
  const std::vector<std::pair<std::string, std::string>> equal{
      {"1", "1.0"},
      {"100", "1e2"},
      {"0", "-0.0"},
      {"0.05", "5E-2"},
      {R"({"a":1,"b":[2]})", R"({"b":[2.0],"a":1})"}};
  for (const auto& [a, b] : equal) {
    CHECK(table.parse(a) == table.parse(b));
    CHECK(to_json(table.parse(a)) == a);
    CHECK(to_json(table.parse(b)) == b);
  }
  const std::vector<std::pair<std::string, std::string>> unequal{
      {"1", "\"1\""},
      {"1", "true"},
      {"null", "\"null\""},
      {"[]", "{}"},
      {"[1,2]", "[2,1]"},
      {"18446744073709551616", "18446744073709551617"},
      {"0.1", "0.10000000000000000001"}};
  for (const auto& [a, b] : unequal) {
    CHECK(table.parse(a).identity() != table.parse(b).identity());
  }
}

TEST_CASE("malformed JSON is refused") {
  const ValueTable table;
  for (const char* text :
       {"",         " ",        "1,2",     "1],[2", "1]",   "01",         "1.",    "+1",
        "tru",      "'a'",      "{\"a\"}", "{a:1}", "[1,]", "{\"a\":1,}", "[1 2]", "\"\\x\"",
        "\"\xff\"", "\"a\tb\"", "{} {}",   "[}",    "{]",   "\"a\"b"}) {
    CAPTURE(text);
    CHECK_FALSE(table.try_parse(text));
  }
  CHECK_THROWS_WITH(table.parse(std::string(600, '[') + std::string(600, ']')),
                    "values are nested more than 512 deep");
}

TEST_CASE("every short row of tokens is JSON just if another library says so") {
  ValueTable table;
  std::vector<std::string> rows{""};
  for (int length = 1; length <= 6; ++length) {
    for (const std::string& start : std::exchange(rows, {})) {
      for (const char* token : {"{", "}", "[", "]", ",", ":", "\"a\"", "1 "}) {
        const std::string& row = rows.emplace_back(start + token);
        if (table.is_json(row, 0) != nlohmann::json::accept(row)) {
          FAIL(row);
        }
      }
    }
  }
}

TEST_CASE("what Python writes and JSON lacks is read as the nearest thing") {
  const ValueTable table;
  CHECK(to_json(table.parse("[NaN, -Infinity]")) == "[null,null]");
  CHECK(table.parse(R"("a\ud83d \\ud83d \ud83d\ude00 \ude00")").text() ==
        "a\uFFFD \\ud83d 😀 \uFFFD");
}

TEST_CASE("values stay where they are while the table grows") {
  const ValueTable table;
  const std::string_view first = table.string("first").text();
  const ValueId id = table.number(7).id();
  for (int i = 0; i < 100'000; ++i) {
    table.number(i);
  }
  CHECK(first == "first");
  CHECK(table.number(7).id() == id);
}

TEST_CASE("looking past a value's end gives a missing value") {
  const ValueTable make;
  for (const char* json : {"{}", "[]", R"({"a": 1})", "[1]", "1", R"("text")"}) {
    const Value value = make.parse(json);
    CHECK_FALSE(value.at(value.size()));
    CHECK_FALSE(value.key_at(value.size()));
  }
}

}  // namespace
}  // namespace hame
