// Hame's own JSON documents, with nlohmann/json. It is slow to compile, so only sources that
// read or write such a document include this.
#pragma once

#include <optional>

#include <nlohmann/json.hpp>

template <class Held>
struct nlohmann::adl_serializer<std::optional<Held>> {
  static void to_json(json& out, const std::optional<Held>& value) {
    out = value ? json(*value) : json();
  }
  static void from_json(const json& in, std::optional<Held>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<Held>());
  }
};

namespace hame {

using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

// Bytes that are not UTF-8, as agents print them, become U+FFFD.
inline std::string compact(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}
inline std::string indented(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline Json only(const Json& object, std::initializer_list<const char*> keys) {
  Json kept = Json::object();
  for (const char* key : keys) {
    if (object.contains(key)) {
      kept[key] = object[key];
    }
  }
  return kept;
}

}  // namespace hame

// Members that the JSON lacks keep their defaults.
#define HAME_JSON_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT
