#include "routes.hpp"

#include <array>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/process/own_verb.hpp>
#include <hame/store/control.hpp>

namespace hame::daemon {
namespace {

constexpr const char* ok = R"({"ok":true})";

void expect_grant(const Grant& grant, const std::string& capture) {
  if (grant && *grant != capture) {
    throw Refusal(401, "the token is not that of this capture");
  }
}

Value object_in(Values values, std::string_view body) {
  const Value object = values.try_parse(without_bom(body));
  if (!object.is_object()) {
    throw Refusal(400, "the body must be one JSON object");
  }
  return object;
}

template <class Read>
auto refusing_bad_input(Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Refusal(400, error.what());
  }
}

}  // namespace

Routes::Routes(const Services& services, const std::string& own_token, uint64_t events_per_minute)
    : services_(services),
      own_token_hash_(sha256(own_token)),
      events_per_minute_(events_per_minute),
      recorder_(services) {
  for (const PluginInfo& plugin : services.list("host")) {
    const Host host(services, plugin.name);
    hosts_.insert_or_assign(plugin.name, host);
    hosts_.emplace(host.describe().program, host);  // jdsl's routes are named after the programs
  }
  hosts_.erase("");
}

Grant Routes::admit(const std::string& token) {
  if (sha256(token) == own_token_hash_) {
    return std::nullopt;
  }
  Grant capture = recorder_.capture_of_token(token);
  if (!capture) {
    throw Refusal(
        401, "send a capture's token, which `hame capture start` prints, in X-JDSL-Capture-Token");
  }
  return capture;
}

std::string Routes::answer(const Request& request, const Grant& grant) {
  const bool is_event = request.method == "POST" &&
                        (request.path == "/ingest" || request.path.starts_with("/hook/"));
  return is_event ? ingest(request, grant) : control(request, grant);
}

std::string Routes::ingest(const Request& request, const Grant& grant) {
  if (request.path == "/ingest") {
    const ValueTable table;
    const Value event = object_in(table, request.body);
    const EventBatch batch{event["episode_id"].str(),
                           "",
                           {refusing_bad_input([&] { return canonical_event(event, false); })}};
    // That episode is jdsl's own record that the capture started or finished.
    record(event["capture_id"].str(),
           batch.name == "_capture" ? std::vector<EventBatch>() : std::vector{batch}, request,
           grant);
    return ok;
  }
  const auto host = hosts_.find(request.path.substr(std::string_view("/hook/").size()));
  if (host == hosts_.end()) {
    throw Refusal(404, "there is no such host");
  }
  record(request.capture.empty() ? grant.value_or("") : request.capture,
         refusing_bad_input([&] { return host->second.read_events(request.body); }), request,
         grant);
  return ok;
}

void Routes::record(const std::string& capture, std::vector<EventBatch> batches,
                    const Request& request, const Grant& grant) {
  expect_grant(grant, capture);
  {
    const auto now = std::chrono::floor<std::chrono::minutes>(
                         std::chrono::steady_clock::now().time_since_epoch())
                         .count();
    const std::lock_guard lock(mutex_);
    if (std::exchange(minute_, now) != now) {
      events_this_minute_.clear();
    }
    if (++events_this_minute_[capture] > events_per_minute_) {
      throw Refusal(429,
                    "the capture is over capture.events_per_minute; raise that in the config");
    }
  }
  recorder_.record(capture, std::move(batches), slug(request.delivery).substr(0, 64));
}

std::string Routes::control(const Request& request, const Grant& grant) const {
  constexpr std::string_view prefix = "/capture/";
  const ValueTable make;
  Store store(services_);
  if (request.path == "/captures" && request.method == "GET") {
    const std::vector<Capture> captures =
        grant ? std::vector{store.capture(*grant)} : store.captures();
    return to_json(make.object({{"captures", make.array_of(captures, [&](const Capture& each) {
                                   return describe_capture(make, each);
                                 })}}));
  }
  if (request.path == "/capture/start" && request.method == "POST") {
    if (grant) {
      throw Refusal(401, "only the daemon's own token starts a capture");
    }
    return to_json(
        start_capture(store, object_in(make, request.body.empty() ? "{}" : request.body)));
  }
  const size_t last = request.path.rfind('/');
  const std::string action = request.method + " " + request.path.substr(last + 1);
  if (!request.path.starts_with(prefix) || last < prefix.size() ||
      !contains(std::array{"GET summary", "GET lineage", "POST outcome", "POST finish"}, action)) {
    throw Refusal(404, "there is no such route");
  }
  const std::string id = request.path.substr(prefix.size(), last - prefix.size());
  expect_grant(grant, id);
  if (!store.find(id)) {
    throw Refusal(404, "there is no such capture");
  }
  if (action == "GET summary") {
    return to_json(summarise(store, make, id));
  }
  if (action == "POST outcome") {
    const Value given = object_in(make, request.body);
    label_episodes(store, id, {{given["episode_id"].str(), given}});
    return ok;
  }
  return ask_own_verb({"capture", action == "GET lineage" ? "inspect" : "finish"}, id);
}

}  // namespace hame::daemon
