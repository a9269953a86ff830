#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>
#include <sys/resource.h>
#include <unistd.h>

#include <hame/run/schema.hpp>

// Otherwise nlohmann/json asks whether it can convert these two while their iterators are still
// incomplete, which is an error in libstdc++ 16.
namespace valijson::adapters {
class NlohmannJsonArray;
class NlohmannJsonObject;
}  // namespace valijson::adapters
template <>
struct nlohmann::adl_serializer<valijson::adapters::NlohmannJsonArray> {};
template <>
struct nlohmann::adl_serializer<valijson::adapters::NlohmannJsonObject> {};

#define VALIJSON_USE_EXCEPTIONS 1
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include <hame/process/forked_work.hpp>
#include <hame/value/json.hpp>

namespace hame::package {
namespace {

// The copies that are checked here may round a long number; the value that the run keeps does not.
std::string validate(Value schema, Value value) {
  using valijson::adapters::NlohmannJsonAdapter;
  const auto schema_json = nlohmann::json::parse(to_json(schema));
  const auto value_json = nlohmann::json::parse(to_json(value), nullptr, false);
  if (value_json.is_discarded()) {
    return "A number is too large.";
  }
  valijson::Schema parsed;
  valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(schema_json), parsed);
  valijson::ValidationResults results;
  valijson::ValidationResults::Error first;
  valijson::Validator().validate(parsed, NlohmannJsonAdapter(value_json), &results);
  return results.popError(first) ? first.description : "";
}

// A reference can lead to itself, and std::regex backtracks without a bound.
bool may_run_away(Value schema) {
  const std::string text = to_json(schema);
  return std::ranges::any_of(
      std::array{"\"$ref\":", "\"pattern\":", "\"patternProperties\":", "\"format\":"},
      [&](const char* key) { return text.contains(key); });
}

}  // namespace

std::string violation(Value schema, Value value) {
  constexpr unsigned most_seconds = 2;
  if (!may_run_away(schema)) {
    return validate(schema, value);
  }
  // The threads that read MCP servers hold no lock that this work takes.
  ForkedWork check([&] {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    alarm(most_seconds);
    std::string said = "=";
    if (abi::guarded(abi::sink_into(said), [&] { said += validate(schema, value); }) != HAME_OK) {
      said[0] = '!';
    }
    return said;
  });
  const std::string verdict = check.result();
  if (verdict.starts_with('!')) {
    throw Error(verdict.substr(1));
  }
  return verdict.empty()
             ? "Checking it against the schema takes over 2 seconds, or the whole stack."
             : verdict.substr(1);
}

}  // namespace hame::package
