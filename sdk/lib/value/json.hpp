// Values as JSON text. Numbers keep their digits, and objects the order of their keys.
#pragma once

#include <hame/value.hpp>

namespace hame {

// Appends compact JSON. A missing value is written as null.
void write_json(std::string& out, Value value);
void write_json_string(std::string& out, std::string_view text);

std::string to_json(Value value);

// Indented by two spaces, with no final newline.
std::string to_pretty_json(Value value);

// As the one document on stdout.
void print_json(Value value);

// A string as it is, and anything else as JSON.
std::string to_text(Value value);

// The JSON Schema type: "integer" only for a number written as one.
std::string_view type_name(Value value);

}  // namespace hame
