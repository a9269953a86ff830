// Looks through a walk's variables for the places where a value stands.
#pragma once

#include <functional>

#include "draft.hpp"

namespace hame::staticize {

// A place in a variable. An entry of a map from ids to records is at a position, like an item.
struct Place {
  Path path;
  Value value;
  bool is_addressable;  // false if the way leads through such a map, where `path` has a wildcard
};

using Wanted = std::function<bool(Value)>;

// The places, inside `value` at `path`, of what is wanted. There is a limit to how many.
std::vector<Place> places_in(const Path& path, Value value, const Wanted& is_wanted);

// The same for all that the walk can see.
std::vector<Place> places_of(const Draft& draft, const Walk& walk, const Wanted& is_wanted);

inline bool is_position(Step step) {
  return step.type == Step::Type::index || step.is_wildcard();
}

// With a wildcard for each position.
Steps generalized(std::span<const Step> steps);

// The name of the last field on the path, or else of its variable.
std::string last_name(const Draft& draft, const Path& path);

// Whether two names seem to be for one thing, as `id` and `order_id` do.
bool are_akin(std::string_view argument, std::string_view field);

// A name for one of the rows of the list at this path.
std::string row_name(const Draft& draft, const Path& list);

}  // namespace hame::staticize
