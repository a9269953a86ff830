// A campaign, as the fold of its journal.
#pragma once

#include <deque>

#include <hame/journal/events.hpp>

namespace hame::campaign {

using Runs = std::vector<Measured>;

// Nothing if there is no run, or one failed.
std::optional<Score> score_of(const Runs& runs);

struct SessionName {
  std::string module;
  std::string name;
};

struct OpenSession {
  SessionName id;
  Usage usage;
  std::optional<SessionPaused> pause;  // the latest; it stays while the session is continued
  bool is_answered = false;
  int pauses = 0;  // since the last reply
};

struct Attempt {
  int number = 0;
  int lane = 0;
  std::string phase;
  std::optional<OpenSession> session;
  std::vector<SessionName> sessions;                        // those that are over
  std::map<std::string, std::vector<StageAnswer>> answers;  // by module, until it ends
  std::optional<Proposal> proposal;
  std::optional<Committed> work;
  std::string tampered_with;
  std::map<std::string, Runs> series{{search_series, {}}};
  std::optional<AttemptEnded> end;
  bool captured = false;
  Usage usage;
  double began_at = 0;  // by the campaign's clock
  double ended_at = 0;

  std::string branch() const;
  AttemptState state() const;
  const Runs& runs() const { return series.at(search_series); }
  std::optional<Score> score() const;
  AttemptFacts facts() const;
};

struct InboxItem {
  int id = 0;
  int attempt = 0;
  std::string session;
  Request request;
  bool is_open = true;
  std::string reply;
};

struct State {
  std::optional<Launch> launch;
  std::string launched_at;
  std::optional<SetUp> setup;
  std::deque<Attempt> attempts = std::deque<Attempt>(1);  // references to them stay good
  std::vector<InboxItem> inbox;
  std::optional<Stop> stop;
  std::optional<Solution> solution;  // the latest, even if the campaign has gone on since
  bool is_finished = false;

  size_t entries = 0;
  double clock = 0;
  Usage usage;
  bool is_unmetered = false;  // a session used tokens, and its host gave no price
  std::string metric;
  bool is_noisy = false;
  int best = 0;    // accepted, and so fit to deliver
  int leader = 0;  // the best, or an unverified attempt that beat it
  bool judge_said_stop = false;
  int failures_in_a_row = 0;
  int session_failures_in_a_row = 0;
  std::map<int, int> lanes;  // each busy lane's attempt

  void apply(const Entry& entry);

  size_t experiments() const { return attempts.size() - 1; }
  const Attempt& attempt(int number) const { return attempts.at(static_cast<size_t>(number)); }
  const Attempt* find(std::string_view branch) const;
  bool is_better(const Attempt& one, const Attempt& other) const;
  std::vector<InboxItem> open_requests() const;

  // That of the first busy lane, or of the work before and after the attempts.
  std::string phase() const;
};

}  // namespace hame::campaign
