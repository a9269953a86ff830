// What the look of a value says about it: whether it is a task's word or one customer's datum.
#pragma once

#include <hame/value.hpp>

namespace hame {

// Like an id, an address, a date or a secret.
bool is_identifying(std::string_view text);
bool is_identifying(Value value);

// A flag, a small count, or ordinary words that name nobody.
bool is_plain(std::string_view text);
bool is_plain(Value value);

// Whether an object's key is data, as in a map from ids to records, and not a field's name.
bool is_data_key(std::string_view key);

// The words of an error that are about the failure, and not about the one call that had it.
std::string error_class(Value error, Value arguments);

}  // namespace hame
