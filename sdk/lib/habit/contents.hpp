// What a result holds, by routes that mean the same in every result of its tool.
#pragma once

#include <functional>

#include <hame/habit/habits.hpp>

namespace hame::habit {

// A list, or an object whose keys are data and not the names of fields.
bool is_collection(Value value);

// Visits the value and, up to `most` in all, what is inside it. Keys that are data are visited
// too.
void for_each_content(Value top, size_t most,
                      const std::function<void(const Route&, Value)>& visit);

// A value at a route.
struct Found {
  Value value;
  Value row;             // the object that it is a field or the key of, if any
  Value label;           // the key that leads to it, if that is data
  size_t source = 0;     // the call or the message that it is in
  size_t place = 0;      // among those of its source
  double certainty = 1;  // for one in a text
  std::string_view sentence;
  std::vector<size_t> rows;  // its position at each [*] of the route
};

void collect(Value top, const Route& route, size_t source, std::vector<Found>& into);

// An error, however the tool reports it.
bool looks_failed(Value result);

}  // namespace hame::habit
