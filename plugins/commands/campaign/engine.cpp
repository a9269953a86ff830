#include "engine.hpp"

#include <condition_variable>
#include <future>
#include <thread>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/journal/describe.hpp>

#include "attempt.hpp"
#include "budget.hpp"
#include "capture.hpp"
#include "delivery.hpp"
#include "opening.hpp"

namespace hame::campaign {
namespace {

using namespace std::chrono_literals;

// Keeps the status file fresh, which is how `watch` tells a stalled engine.
std::jthread start_heartbeat(Journal& journal) {
  return std::jthread([&journal](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, 1s, [&] { return stop.stop_requested(); })) {
      std::string ignored;  // a full disk will stop the lanes, with a better message
      abi::guarded(abi::sink_into(ignored), [&] { journal.write_status(); });
    }
  });
}

// The campaign is stopping for another reason, which a failure here must not hide.
void end_detached_jobs(const Campaign& campaign) {
  std::string problem;
  if (abi::guarded(abi::sink_into(problem), [&] { DetachedJob::end_all(campaign); }) != HAME_OK) {
    campaign.services.log("warning: " + problem);
  }
}

class Engine {
 public:
  explicit Engine(Campaign& campaign)
      : campaign_(campaign), journal_(campaign.journal), recorder_(campaign.services) {}

  Stopped run() {
    Lane::end_stray_jobs(campaign_);
    git::set_durable();
    git::Repository(campaign_.layout.root).remove_stale_locks();
    if (campaign_.guard.inspect(true) > 0) {
      campaign_.services.log(printable(fmt::format(
          "warning: {} had changed, and is put back. Scores must stay comparable, so another "
          "evaluator or other data needs a new campaign",
          campaign_.guard.latest_change())));
    }
    campaign_.office.open(campaign_.services, campaign_.layout);
    take_replies();
    Lane own(campaign_, 0);
    {
      const Workers working(journal_, 1);
      open_campaign(own);
    }
    for (size_t number = 0; number <= journal_.state()->experiments(); ++number) {
      capture_sessions(campaign_, recorder_, campaign_.attempt(static_cast<int>(number)));
    }
    run_lanes();
    const Stop stop = stop_.value();
    const Workers working(journal_, 1);
    mend_branches();
    const Solution solution = deliver(own);
    DetachedJob::end_all(campaign_);
    remove_tree(lanes_folder(campaign_.layout));
    return {stop, solution};
  }

 private:
  // The lanes that have a request open stay as they are; all others go on.
  void run_lanes() {
    std::map<int, std::future<void>> running;
    std::exception_ptr error;
    for (bool is_first = true; is_first || !running.empty(); is_first = false) {
      try {
        for (auto lane = running.begin(); lane != running.end();) {
          if (lane->second.wait_for(0s) == std::future_status::ready) {
            auto done = std::move(lane->second);
            lane = running.erase(lane);
            done.get();
          } else {
            ++lane;
          }
        }
        campaign_.halt_if_asked();
        take_replies();
        start_lanes(running);
      } catch (const Halted&) {
        campaign_.has_failed = true;
      } catch (...) {
        error = error ? error : std::current_exception();
        campaign_.has_failed = true;
      }
      if (!running.empty()) {
        running.begin()->second.wait_for(50ms);
      }
    }
    if (error) {
      std::rethrow_exception(error);
    }
    campaign_.halt_if_asked();
    if (!journal_.state()->lanes.empty()) {
      give_up_waiting_or_throw();
    }
  }

  void start_lanes(std::map<int, std::future<void>>& running) {
    const auto state = journal_.state();
    // A resume may have fewer lanes than there are attempts to finish.
    const int last =
        std::max(campaign_.launch.lanes, state->lanes.empty() ? 0 : state->lanes.rbegin()->first);
    for (int lane = 1; lane <= last; ++lane) {
      if (!running.contains(lane) && next_attempt(lane)) {
        running[lane] = std::async(std::launch::async, [this, lane] { work(lane); });
      }
    }
  }

  // The lane's unfinished attempt unless it waits, or else a new one if the budget allows.
  const Attempt* next_attempt(int lane) {
    const auto state = journal_.state();
    if (const auto busy = state->lanes.find(lane); busy != state->lanes.end()) {
      const Attempt& attempt = state->attempt(busy->second);
      return attempt.state() == AttemptState::waiting ? nullptr : &attempt;
    }
    stop_ = reason_to_stop(*state, journal_.clock());
    if (stop_ || lane > campaign_.launch.lanes) {
      return nullptr;
    }
    journal_.append(static_cast<int>(state->attempts.size()), AttemptBegan{lane});
    return &state->attempts.back();
  }

  void work(int number) {
    const Workers working(journal_, 1);
    Lane lane(campaign_, number);
    try {
      while (const Attempt* attempt = next_attempt(number)) {
        run_attempt(lane, *attempt);
        capture_sessions(campaign_, recorder_, *attempt);
        campaign_.halt_if_asked();
      }
    } catch (const Waiting&) {
      if (campaign_.launch.lanes > 1) {
        campaign_.services.log(fmt::format("Lane {} waits for you; `hame inbox {}` shows why.",
                                           number, shell_word(campaign_.layout.root.native())));
      }
    }
  }

  // Waiting is no use if the session could not go on after the reply.
  void give_up_waiting_or_throw() {
    const auto state = journal_.state();
    if (seconds_left(*state, journal_.clock(), "feedback") > 0 && !state->judge_said_stop) {
      throw Waiting();
    }
    while (!state->lanes.empty()) {
      journal_.append(
          state->lanes.begin()->second,
          AttemptEnded{AttemptState::failed, "the campaign ended while it waited for a reply"});
    }
    stop_ = reason_to_stop(*state, journal_.clock());
  }

  void take_replies() {
    const auto state = journal_.state();
    for (const InboxItem& item : state->open_requests()) {
      if (const fs::path file = campaign_.layout.reply(item.id); fs::exists(file)) {
        journal_.append(item.attempt, Replied{item.id, read_file(file)});
        fs::remove(file);
      }
    }
  }

  // Branches only show what the journal says, and an unconfined agent can move them.
  void mend_branches() const {
    const git::Repository repository(campaign_.layout.root);
    const auto state = journal_.state();
    for (const Attempt& attempt : state->attempts) {
      if (attempt.work) {
        campaign_.set_branch(repository, attempt.branch(), attempt.work->commit);
      }
    }
  }

  Campaign& campaign_;
  Journal& journal_;
  Recorder recorder_;
  std::optional<Stop> stop_;  // under the journal's lock
};

}  // namespace

void run_campaign(Campaign& campaign) {
  Journal& journal = campaign.journal;
  const std::jthread heartbeat = start_heartbeat(journal);
  try {
    journal.append(0, Engine(campaign).run());
  } catch (const Waiting&) {
    end_detached_jobs(campaign);
    journal.append(0, Stopped{{stop_reason::waiting, "a session needs something from you"}});
  } catch (const std::exception& error) {
    end_detached_jobs(campaign);
    if (campaign.services.cancelled()) {
      journal.append(0, Stopped{{stop_reason::interrupted, "it was interrupted"}});
      return;
    }
    journal.append(0, Stopped{{stop_reason::error, error.what()}});
    throw;
  }
}

}  // namespace hame::campaign
