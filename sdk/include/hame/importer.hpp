// An importer is a class with
//
//   bool recognises(std::string_view head);
//   void read(const Services&, const std::string& path, const ImportTarget&);
//
// and `HAME_IMPORTER(Class, "name", "summary");`.
#pragma once

#include <span>

#include <hame/abi/importer.h>
#include <hame/plugin.hpp>
#include <hame/services.hpp>

namespace hame {

// The fields are those of hame_event.
struct NewEvent {
  std::string kind;
  std::string payload;
  std::string id;
  std::string parent;
  std::string details;

  static NewEvent copy_of(const hame_event& event) {
    const auto copy = [](hame_text text) { return std::string(abi::view(text)); };
    return {copy(event.kind), copy(event.payload), copy(event.id), copy(event.parent),
            copy(event.details)};
  }
};

// A copy of a hame_episode_events.
struct EventBatch {
  std::string name;
  std::string origin;
  std::vector<NewEvent> events;

  static EventBatch copy_of(const hame_episode_events& episode) {
    EventBatch copy{std::string(abi::view(episode.name)), std::string(abi::view(episode.origin))};
    for (const hame_event& event : std::span(episode.events, episode.count)) {
      copy.events.push_back(NewEvent::copy_of(event));
    }
    return copy;
  }
};

// `add` and `reject` throw when the import must end; let that exception pass.
class ImportTarget {
 public:
  explicit ImportTarget(const hame_import_target* target) : target_(target) {}

  // `name` and `origin` are as in hame_episode_events.
  void add(std::string_view name, std::string_view origin,
           std::span<const NewEvent> events) const {
    std::vector<hame_event> borrowed;
    borrowed.reserve(events.size());
    for (const NewEvent& event : events) {
      borrowed.push_back({abi::borrow(event.kind), abi::borrow(event.payload),
                          abi::borrow(event.id), abi::borrow(event.parent),
                          abi::borrow(event.details)});
    }
    const hame_episode_events episode{abi::borrow(name), abi::borrow(origin), borrowed.data(),
                                      borrowed.size()};
    stop_unless_ok(target_->add(target_->self, &episode));
  }

  void reject(uint64_t line, std::string_view reason) const {
    stop_unless_ok(target_->reject(target_->self, line, abi::borrow(reason)));
  }

  void unknown(uint64_t line) const { target_->unknown(target_->self, line); }

  // "" if there is none.
  std::string next_file(uint64_t last_line) const {
    const char* path = target_->next_file(target_->self, last_line);
    return path ? path : "";
  }

 private:
  // The target has the reason, and shows it itself.
  static void stop_unless_ok(int code) {
    if (code != HAME_OK) {
      throw Error("", code);
    }
  }

  const hame_import_target* target_;
};

namespace abi {

template <class Importer>
inline constexpr hame_importer importer_table{
    [](hame_text head) {
      bool recognised = false;
      std::string ignored;
      guarded(sink_into(ignored), [&] { recognised = Importer{}.recognises(view(head)); });
      return recognised ? 1 : 0;
    },
    [](const hame_services* services, const char* path, const hame_import_target* target,
       hame_sink error) {
      return guarded(error,
                     [&] { Importer{}.read(Services(services), path, ImportTarget(target)); });
    }};

}  // namespace abi
}  // namespace hame

#define HAME_IMPORTER(Class, name, summary)                       \
  HAME_PLUGIN("importer", name, summary, HAME_IMPORTER_INTERFACE, \
              &::hame::abi::importer_table<Class>)
