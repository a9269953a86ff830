#include <hame/run/schema.hpp>

#define VALIJSON_USE_EXCEPTIONS 1
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include <hame/value/json.hpp>

namespace hame::package {

// The copies that are checked here may round a long number; the value that the run keeps does not.
std::string violation(Value schema, Value value) {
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

}  // namespace hame::package
