#include <algorithm>
#include <charconv>
#include <cmath>

#include <hame/journal/state.hpp>

namespace hame::campaign {
namespace {

struct Fold {
  void operator()(const Launched& change) const {
    // Only a campaign that stopped for these is given a new chance; a kill changes nothing.
    if (state.is_finished) {
      state.judge_said_stop &= change.launch.budget == state.launch->budget;
      if (state.stop->reason == stop_reason::failures) {
        state.failures_in_a_row = state.session_failures_in_a_row = 0;
      }
      state.is_unmetered = false;
      // A holdout that gave no score has shown nothing, and may have been mended.
      for (Attempt& each : state.attempts) {
        std::erase_if(each.series, [](const auto& runs) {
          return runs.first == holdout_series && !score_of(runs.second);
        });
      }
    }
    state.launched_at = state.launch ? state.launched_at : entry.at;
    state.launch = change.launch;
    state.stop.reset();
    state.is_finished = false;
  }

  void operator()(const Furnished& change) const { attempt.work = {change.commit}; }

  void operator()(const SetUp& change) const { state.setup = change; }

  void operator()(const AttemptBegan& change) const {
    attempt.number = entry.attempt;
    attempt.lane = change.lane;
    attempt.began_at = entry.clock;
    state.lanes[change.lane] = entry.attempt;
  }

  void operator()(const SessionBegan& change) const {
    attempt.phase = change.module == "setup" ? "harness_setup" : change.module;
    if (!change.continues) {
      attempt.session = OpenSession{{change.module, change.session}};
    }
  }

  void operator()(const SessionPaused& change) const {
    OpenSession& session = attempt.session.value();
    charge(change.usage);
    session.usage.add(change.usage);
    session.pause = change;
    session.is_answered = false;
    ++session.pauses;
    if (change.request) {
      state.inbox.push_back({static_cast<int>(state.inbox.size()) + 1, entry.attempt,
                             session.id.name, *change.request});
    } else if (change.failure.value().cause == Cause::limit) {
      attempt.phase = "usage_limit";
    }
  }

  void operator()(const Replied& change) const {
    InboxItem& item = state.inbox.at(static_cast<size_t>(change.request - 1));
    item.is_open = false;
    item.reply = change.text;
    attempt.session.value().is_answered = true;
    attempt.session->pauses = 0;
  }

  void operator()(const SessionAbandoned& change) const {
    charge(change.usage);
    attempt.sessions.push_back({attempt.session.value().id.module, change.kept_as});
    attempt.session.reset();
  }

  void operator()(const SessionEnded& change) const {
    charge(change.usage);
    const SessionName& id = attempt.sessions.emplace_back(attempt.session.value().id);
    attempt.answers[id.module].push_back(change.answer);
    attempt.session.reset();
  }

  // The session is open again, so that it is abandoned like one that was cut off.
  void operator()(const AnswerDropped& change) const {
    if (change.module == "setup") {
      attempt.tampered_with.clear();
    }
    if (auto& answers = attempt.answers[change.module]; !answers.empty()) {
      answers.pop_back();

      attempt.session = {attempt.sessions.back()};
      attempt.sessions.pop_back();
    }
  }

  void operator()(const Tampered& change) const { attempt.tampered_with = change.path; }

  void operator()(const Proposed& change) const { attempt.proposal = change.proposal; }

  void operator()(const Committed& change) const { attempt.work = change; }

  void operator()(const EvaluationBegan& change) const {
    attempt.phase = change.series == search_series ? "evaluation" : "delivery";
    attempt.series.try_emplace(change.series);
  }

  void operator()(const Measured& change) const {
    Runs& runs = attempt.series[change.series];
    runs.push_back(change);
    if (change.series == search_series && change.failure.empty()) {
      name_metric(entry.attempt == 0);
      state.is_noisy |= change.score != runs.front().score;
    }
  }

  void operator()(const AttemptEnded& change) const {
    attempt.end = change;
    attempt.ended_at = entry.clock;
    attempt.answers.clear();
    attempt.session.reset();
    if (entry.attempt == 0) {
      return;
    }
    state.lanes.erase(attempt.lane);
    for (InboxItem& item : state.inbox) {
      item.is_open &= item.attempt != entry.attempt;
    }
    const bool is_accepted = change.state == AttemptState::accepted;
    name_metric(is_accepted);
    if (change.beat_best && is_accepted) {
      state.best = entry.attempt;
    }
    if (change.beat_best && (is_accepted || change.state == AttemptState::unverified) &&
        state.is_better(attempt, state.attempt(state.leader))) {
      state.leader = entry.attempt;
    }
    state.judge_said_stop |= is_accepted && change.judgment && change.judgment->stop;
    const bool session_failed = change.state == AttemptState::unjudged ||
                                (change.state == AttemptState::failed && attempt.runs().empty());
    state.session_failures_in_a_row = session_failed ? state.session_failures_in_a_row + 1 : 0;
    state.failures_in_a_row = is_accepted ? 0 : state.failures_in_a_row + 1;
  }

  void operator()(const Captured&) const { attempt.captured = true; }

  void operator()(const Stopped& change) const {
    state.stop = change.stop;
    state.is_finished = change.solution.has_value();
    if (change.solution) {
      state.solution = change.solution;
    }
  }

  // Only a score that counts says what the evaluator's line is called.
  void name_metric(bool counts) const {
    if (counts && state.metric.empty()) {
      state.metric = attempt.runs().at(0).metric;
    }
  }

  void charge(const Usage& usage) const {
    attempt.usage.add(usage);
    state.usage.add(usage);
    state.is_unmetered |= usage.tokens() > 0 && usage.usd.value_or(0) == 0;
  }

  State& state;
  Attempt& attempt;
  const Entry& entry;
};

}  // namespace

std::optional<Score> score_of(const Runs& runs) {
  if (runs.empty() || !std::ranges::all_of(runs, &std::string::empty, &Measured::failure)) {
    return std::nullopt;
  }
  // Welford's way, in which equal scores have exactly their own mean, and no spread.
  Score score;
  double squares = 0;
  for (const Measured& run : runs) {
    const double before = score.mean;
    score.mean += (run.score - before) / static_cast<double>(++score.runs);
    squares += (run.score - before) * (run.score - score.mean);
  }
  if (score.runs > 1) {
    score.standard_error = std::sqrt(squares / static_cast<double>(score.runs * (score.runs - 1)));
  }
  return score;
}

std::string Attempt::branch() const {
  return number == 0 ? "start" : "attempt-" + std::to_string(number);
}

AttemptState Attempt::state() const {
  const bool waits = session && session->pause && session->pause->request && !session->is_answered;
  return end ? end->state : waits ? AttemptState::waiting : AttemptState::running;
}

std::optional<Score> Attempt::score() const {
  return state() == AttemptState::voided ? std::nullopt : score_of(runs());
}

AttemptFacts Attempt::facts() const {
  const AttemptState now = state();
  const bool is_repairable = now == AttemptState::failed && work;
  const AttemptEnded ending = end.value_or(AttemptEnded());
  return {branch(),
          now,
          is_repairable || now == AttemptState::accepted || now == AttemptState::unverified,
          proposal.value_or(Proposal()),
          score(),
          ending.failure,
          ending.verdict,
          ending.judgment};
}

void State::apply(const Entry& entry) {
  if (std::holds_alternative<AttemptBegan>(entry.change)) {
    attempts.emplace_back();
  }
  std::visit(Fold{*this, attempts.at(static_cast<size_t>(entry.attempt)), entry}, entry.change);
  clock = entry.clock;
  ++entries;
}

const Attempt* State::find(std::string_view branch) const {
  size_t number = 0;
  std::from_chars(branch.data() + (branch.find('-') + 1), branch.data() + branch.size(), number);
  return number < attempts.size() && attempts[number].branch() == branch ? &attempts[number]
                                                                         : nullptr;
}

bool State::is_better(const Attempt& one, const Attempt& other) const {
  const auto ours = one.score();
  const auto theirs = other.score();
  return ours &&
         (!theirs || (launch->maximize ? ours->mean > theirs->mean : ours->mean < theirs->mean));
}

std::string State::phase() const {
  if (is_finished) {
    return "done";
  }
  if (!lanes.empty()) {
    return attempt(lanes.begin()->second).phase;
  }
  const Attempt& start = attempt(0);
  return start.end ? "delivery" : start.phase.empty() ? "launch" : start.phase;
}

std::vector<InboxItem> State::open_requests() const {
  std::vector<InboxItem> open;
  std::ranges::copy_if(inbox, std::back_inserter(open), &InboxItem::is_open);
  return open;
}

}  // namespace hame::campaign
