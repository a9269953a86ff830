// Reads the JSON objects of a log: one a line, in an array, or each spread over many lines.
#pragma once

#include <functional>

#include <hame/importer.hpp>
#include <hame/value.hpp>

namespace hame {

struct RecordVisitor {
  // The value lasts for the call. An Error that it throws rejects the record.
  std::function<void(Value record, uint64_t line)> visit;

  // After the last item of a top-level array.
  std::function<void()> array_ended = [] {};

  // If it is set, episodes may span files: the import's further files of this format are read too.
  std::function<void()> file_ended;
};

void read_records(const Services& services, const std::string& path, const ImportTarget& target,
                  const RecordVisitor& visitor);

// Visits the JSON in the `data:` lines of server-sent events.
void for_each_event_data(Value stream, const std::function<void(Value)>& visit);

}  // namespace hame
