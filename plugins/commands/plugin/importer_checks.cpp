#include <fmt/format.h>

#include <hame/trace/events.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "suite.hpp"

namespace hame::plugin {
namespace {

struct Reading {
  int answer_to_add = HAME_OK;
  int code = HAME_OK;
  std::string error;
  size_t adds = 0;
  size_t rejected = 0;
  std::string events;  // all of them, as one text
  std::string fault;
  std::map<std::pair<std::string, std::string>, std::string> calls;  // by origin and id
};

// "" if nothing is wrong with it.
std::string fault_in(const hame_event& event, std::string_view origin, Reading& reading) {
  const ValueTable table;
  const Value payload = table.try_parse(abi::view(event.payload));
  if (event.kind.size == 0 || !payload.is_object()) {
    return fmt::format(
        "each event needs a `kind`, and a JSON object as `payload`; one has {:.100}",
        abi::view(event.payload));
  }
  if (event.details.size > 0 && !table.try_parse(abi::view(event.details)).is_object()) {
    return "an event's `details` must be a JSON object, or empty";
  }
  if (abi::view(event.kind) != event_kind::call_started) {
    return "";
  }
  if (!payload["tool"]) {
    return "a call's payload must be {tool: {host_name}, arguments}";
  }
  const std::string call = to_json(payload["tool"]) + to_json(payload["arguments"]);
  const std::string id(abi::view(event.id));
  if (!id.empty() &&
      reading.calls.try_emplace({std::string(origin), id}, call).first->second != call) {
    return fmt::format("two calls of one episode have the id `{}`, so the second would be dropped",
                       id);
  }
  return "";
}

int add(void* self, const hame_episode_events* episode) {
  Reading& reading = *static_cast<Reading*>(self);
  // With no origin, it is an episode of its own.
  const std::string origin = episode->origin.size > 0 ? std::string(abi::view(episode->origin))
                                                      : fmt::format("\n{}", reading.adds);
  for (const hame_event& event : std::span(episode->events, episode->count)) {
    if (reading.fault.empty()) {
      reading.fault = fault_in(event, origin, reading);
    }
    reading.events += fmt::format("{} {} {}\n", abi::view(event.kind), abi::view(event.id),
                                  abi::view(event.payload));
  }
  ++reading.adds;
  return reading.answer_to_add;
}

const hame_importer& importer_of(const Subject& subject) {
  const auto& importer = subject.table<hame_importer>(HAME_IMPORTER_INTERFACE);
  expect(importer.recognises && importer.read, "a function of its table is NULL");
  return importer;
}

Reading read(const Subject& subject, const std::string& path, int answer_to_add = HAME_OK) {
  Reading reading{answer_to_add};
  const hame_import_target target{&reading, add,
                                  [](void* self, uint64_t, hame_text) -> int {
                                    return ++static_cast<Reading*>(self)->rejected, HAME_OK;
                                  },
                                  [](void*, uint64_t) {},
                                  [](void*, uint64_t) -> const char* { return nullptr; }};
  reading.code = importer_of(subject).read(subject.services.table(), path.c_str(), &target,
                                           abi::sink_into(reading.error));
  expect(reading.fault.empty(), reading.fault);
  return reading;
}

void survives(const Subject& subject, std::string_view bytes) {
  write_file("log", bytes);
  importer_of(subject).recognises(abi::borrow(bytes));
  const Reading reading = read(subject, "log");
  expect(reading.code == HAME_OK || !reading.error.empty(), "it fails, and gives no message");
}

}  // namespace

Checks importer_checks() {
  return {{"it claims no file that is not a log",
           [](const Subject& subject) {
             for (const std::string& bytes :
                  {junk()[0], junk()[2], std::string("Dear reader,\nthis is a letter.\n")}) {
               expect(importer_of(subject).recognises(abi::borrow(bytes)) == 0,
                      "it would take other importers' files");
             }
           }},
          {"it survives files that are no logs",
           [](const Subject& subject) {
             for (const std::string& bytes : junk()) {
               survives(subject, bytes);
             }
           }},
          {"a missing file is an error",
           [](const Subject& subject) {
             const Reading reading = read(subject, "missing");
             expect(reading.code != HAME_OK && !reading.error.empty(),
                    "`read` must fail, with a message");
           }},
          {"it reads the sample, and the same way twice",
           [](const Subject& subject) {
             expect(importer_of(subject).recognises(
                        abi::borrow(subject.sample().substr(0, size_t{256} << 10))) != 0,
                    "it does not recognise it");
             const Reading reading = read(subject, subject.request.sample);
             expect(reading.code == HAME_OK && reading.rejected == 0 && !reading.events.empty(),
                    "it gives no events, or rejects a line: " + reading.error);
             expect(reading.events == read(subject, subject.request.sample).events,
                    "the events differ, so importing again would double them");
           }},
          {"it stops when the import does",
           [](const Subject& subject) {
             subject.sample();
             const Reading reading = read(subject, subject.request.sample, HAME_FAILED);
             expect(reading.code != HAME_OK && reading.adds <= 1,
                    "when `add` returns non-zero, `read` must return that code at once");
           }},
          {"it survives the sample cut short", [](const Subject& subject) {
             const std::string bytes = subject.sample().substr(0, size_t{64} << 10);
             for (size_t end = 1; end < bytes.size(); end += 1 + bytes.size() / 97) {
               survives(subject, std::string_view(bytes).substr(0, end));
             }
           }}};
}

}  // namespace hame::plugin
