#include <fmt/format.h>

#include <hame/base/clock.hpp>
#include <hame/store/recorder.hpp>

namespace hame {

void Recorder::expect_open(const std::string& capture) {
  const auto found = store_.find(capture);
  if (!found || !found->finished_at.empty()) {
    throw Error(fmt::format("the capture '{}' is {}; `hame capture start` makes one", capture,
                            found ? "finished" : "not in " + store_.root().string()));
  }
}

void Recorder::open(const std::string& capture) {
  const std::lock_guard lock(mutex_);
  expect_open(store_.find_or_make(capture).id);
}

void Recorder::record(const std::string& capture, std::vector<EventBatch> batches,
                      std::string delivery) {
  delivery = delivery.empty() ? random_hex(12) : delivery;
  const std::string details = fmt::format(R"({{"timestamp":"{}"}})", utc_text());
  size_t number = 0;
  const std::lock_guard lock(mutex_);
  expect_open(capture);
  std::erase_if(batches, [](const EventBatch& batch) { return batch.events.empty(); });
  for (EventBatch& batch : batches) {
    for (NewEvent& event : batch.events) {
      event.id = event.id.empty() ? fmt::format("{}/{}", delivery, number++) : event.id;
      event.details = event.details.empty() ? details : event.details;
    }
    // A digest, since the name may hold a secret.
    batch.origin = "live " + sha256(batch.name);
    Fingerprints prints(store_.root() / "fingerprints" /
                        (Inbox::file_name(capture) + "." + sha256(batch.origin)));
    cleaner_.clean(batch, &prints);
    store_.inbox().add(capture, batch);
  }
}

std::optional<std::string> Recorder::capture_of_token(std::string_view token) {
  const std::lock_guard lock(mutex_);
  return store_.capture_of_token(token);
}

EpisodeRecorder::EpisodeRecorder(const Services& services, std::string capture,
                                 const std::string& episode, const std::string& prefix)
    : services_(services),
      recorder_(services),
      capture_(std::move(capture)),
      episode_(episode.empty() ? prefix + "-" + random_hex(6) : episode),
      run_(random_hex(6)) {
  recorder_.open(capture_);
}

void EpisodeRecorder::add(NewEvent event) {
  event.id = event.id.empty() ? "" : run_ + "/" + event.id;
  try {
    recorder_.record(capture_, {{episode_, "", {std::move(event)}}});
  } catch (const std::exception& error) {
    std::call_once(complained_, [&] {
      services_.log(fmt::format("warning: cannot record: {}", error.what()));
    });
  }
}

}  // namespace hame
