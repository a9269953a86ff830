#include <hame/base/clock.hpp>
#include <hame/error.hpp>
#include <hame/harness/codec.hpp>
#include <hame/host/codec.hpp>
#include <hame/journal/documents.hpp>
#include <hame/stage/codec.hpp>

namespace hame::campaign {

HAME_JSON_FIELDS(Brief, text, objective, measured_by, baseline, target)
HAME_JSON_FIELDS(Budget, minutes, experiments, usd, tokens, reserve_minutes)
HAME_JSON_FIELDS(ModuleChoice, stage, host, host_options, model, minutes)
HAME_JSON_FIELDS(PluginPin, path, hash)
HAME_JSON_FIELDS(BankPin, name, reference, commit)
HAME_JSON_FIELDS(Launch, schema_version, id, directory, configs, brief, repo, evaluation, data,
                 holdout, hidden, evaluate, import_folders, maximize, budget, lanes, runner,
                 evaluations_at_once, evaluation_minutes, verification_attempts, confined, seed,
                 harness, harness_files, experience, modules, plugins)
HAME_JSON_FIELDS(Launched, launch)
HAME_JSON_FIELDS(Furnished, commit)
HAME_JSON_FIELDS(SetUp, statement, evaluation_command)
HAME_JSON_FIELDS(AttemptBegan, lane)
HAME_JSON_FIELDS(SessionBegan, module, session, continues)
HAME_JSON_FIELDS(Request, key, hit, tried, fix, next_steps)
HAME_JSON_FIELDS(SessionPaused, usage, failure, request)
HAME_JSON_FIELDS(Replied, request, text)
HAME_JSON_FIELDS(SessionAbandoned, kept_as, usage)
HAME_JSON_FIELDS(SessionEnded, answer, usage)
HAME_JSON_FIELDS(AnswerDropped, module)
HAME_JSON_FIELDS(Tampered, path)
HAME_JSON_FIELDS(Proposed, proposal)
HAME_JSON_FIELDS(Committed, commit, failure)
HAME_JSON_FIELDS(EvaluationBegan, series)
HAME_JSON_FIELDS(Measured, series, failure, metric, score, cases, seconds)
HAME_JSON_FIELDS(AttemptEnded, state, failure, verdict, judgment, beat_parent, beat_best)
HAME_JSON_FIELDS(Solution, branch, commit, score, start_score, p_value, note, holdout)
HAME_JSON_FIELDS(Stop, reason, message)
HAME_JSON_FIELDS(Stopped, stop, solution)

void to_json(Json& json, const Captured&) {
  json = Json::object();
}
void from_json(const Json&, Captured&) {}

namespace {

template <size_t Index = 0>
Change read_change(const std::string& name, const Json& json) {
  if constexpr (Index == std::variant_size_v<Change>) {
    throw Error("the event `" + name + "` is unknown");
  } else {
    using Kind = std::variant_alternative_t<Index, Change>;
    return name == Kind::name ? Change(json.get<Kind>()) : read_change<Index + 1>(name, json);
  }
}

Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json with_score(Json json, const std::optional<Score>& score) {
  json["score"] = score ? Json(score->mean) : Json();
  json["standard_error"] = score ? Json(score->standard_error) : Json();
  json["runs"] = score ? score->runs : 0;
  return json;
}

Json attempt_entry(const Attempt& attempt) {
  const AttemptFacts facts = attempt.facts();
  Json sessions = Json::array();
  for (const SessionName& session : attempt.sessions) {
    sessions.push_back(session.name);
  }
  return with_score(
      {{"branch", facts.branch},
       {"parent", or_null(facts.proposal.parent)},
       {"state", facts.state},
       {"commit", attempt.work ? Json(attempt.work->commit) : Json()},
       {"lane", attempt.lane},
       {"move", or_null(facts.proposal.move)},
       {"idea", or_null(facts.proposal.idea)},
       {"failure", or_null(facts.failure)},
       {"verification", facts.verdict},
       {"judgment", facts.judgment},
       {"sessions", sessions},
       {"usage", attempt.usage},
       {"seconds", attempt.end ? Json(attempt.ended_at - attempt.began_at) : Json()}},
      facts.score);
}

// What every view has.
Json heading(const State& state) {
  const Launch& launch = state.launch.value();
  return {{"schema_version", launch.schema_version},
          {"id", launch.id},
          {"harness", launch.harness},
          {"metric", or_null(state.metric)},
          {"direction", launch.maximize ? "maximize" : "minimize"},
          {"stop_reason", state.stop ? Json(state.stop->reason) : Json()},
          {"stop_message", state.stop ? Json(state.stop->message) : Json()}};
}

Json progress(const State& state, double clock) {
  const Attempt& best = state.attempt(state.best);
  Json json = heading(state);
  json["budget"] = state.launch->budget;
  json["spent"] = {{"minutes", clock / 60},
                   {"experiments", state.experiments()},
                   {"usd", state.usage.usd},
                   {"tokens", state.usage.tokens()}};
  json["best"] = with_score({{"branch", best.branch()}}, best.score());
  return json;
}

Json solution_entry(const State& state) {
  if (!state.solution) {
    return {};
  }
  const Solution& solution = *state.solution;
  Json json = with_score(heading(state), solution.score);
  json.update({{"branch", solution.branch},
               {"commit", solution.commit},
               {"verification", state.find(solution.branch)->facts().verdict},
               {"start", with_score(Json::object(), solution.start_score)},
               {"p_value", solution.p_value},
               {"note", solution.note},
               {"holdout", nullptr}});
  if (const auto& holdout = solution.holdout) {
    json["holdout"] = {{"score", holdout->failure.empty() ? Json(holdout->score) : Json()},
                       {"failure", or_null(holdout->failure)}};
  }
  return json;
}

Json request_entry(const InboxItem& item) {
  Json json = item.request;
  json.update({{"id", item.id}, {"session", item.session}});
  return json;
}

}  // namespace

std::string to_line(const Entry& entry) {
  Json json = std::visit(
      [](const auto& change) {
        Json fields = change;
        fields["event"] = change.name;
        return fields;
      },
      entry.change);
  json.update({{"at", entry.at}, {"clock", entry.clock}, {"attempt", entry.attempt}});
  return compact(json) + "\n";
}

Entry from_line(std::string_view line) {
  const Json json = Json::parse(line);
  return {json.at("at"), json.at("clock"), json.at("attempt"),
          read_change(json.at("event"), json)};
}

std::string launch_json(const State& state) {
  Json json = state.launch.value();
  json["launched_at"] = state.launched_at;
  return indented(json);
}

std::string checkpoint_json(const State& state) {
  Json json = progress(state, state.clock);
  json["journal_entries"] = state.entries;
  return indented(json);
}

std::string solution_json(const State& state) {
  return indented(solution_entry(state));
}

std::string trace_json(const State& state, std::string_view condition) {
  Json json = progress(state, state.clock);
  json.update({{"state", condition},
               {"start", attempt_entry(state.attempt(0))},
               {"attempts", Json::array()},
               {"solution", solution_entry(state)}});
  std::transform(state.attempts.begin() + 1, state.attempts.end(),
                 std::back_inserter(json["attempts"]), attempt_entry);
  return indented(json);
}

std::string status_json(const State& state, std::string_view condition, double clock) {
  Json json = progress(state, clock);
  json.update({{"state", condition},
               {"phase", state.phase()},
               {"updated_at", utc_text()},
               {"lanes", Json::array()},
               {"requests", Json::array()}});
  for (const auto& [lane, number] : state.lanes) {
    const Attempt& attempt = state.attempt(number);
    json["lanes"].push_back({{"lane", lane},
                             {"branch", attempt.branch()},
                             {"state", attempt.state()},
                             {"phase", attempt.phase}});
  }
  std::ranges::transform(state.open_requests(), std::back_inserter(json["requests"]),
                         request_entry);
  return indented(json);
}

double clock_in_status(std::string_view json) {
  const Json status = Json::parse(json, nullptr, false);
  return status.is_object() ? 60 * status.value(Json::json_pointer("/spent/minutes"), 0.0) : 0;
}

std::string inbox_json(const std::vector<CampaignInbox>& inboxes) {
  Json requests = Json::array();
  for (const CampaignInbox& inbox : inboxes) {
    for (const InboxItem& item : inbox.items) {
      requests.emplace_back(request_entry(item))["campaign"] = inbox.campaign;
    }
  }
  return indented({{"requests", requests}});
}

std::optional<Request> read_request(std::string_view json) {
  try {
    const auto request = Json::parse(json).get<Request>();
    return request.key.empty() ? std::nullopt : std::optional(request);
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace hame::campaign
