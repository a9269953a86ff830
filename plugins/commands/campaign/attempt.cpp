#include "attempt.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/journal/describe.hpp>
#include <hame/session/stream_log.hpp>

#include "budget.hpp"
#include "context.hpp"
#include "evaluation.hpp"
#include "module.hpp"
#include "sitting.hpp"
#include "start.hpp"

namespace hame::campaign {
namespace {

constexpr size_t longest_diff = size_t{8} << 20;

class Experiment {
 public:
  Experiment(Lane& lane, const Attempt& attempt)
      : lane_(lane), campaign_(lane.campaign()), attempt_(attempt) {}

  void run() {
    if (propose() && implement() && measure()) {
      review();
    }
    // Another lane may crown a new best meanwhile, which this one must then be held against.
    for (;;) {
      const int best = campaign_.journal.state()->best;
      end_.beat_best = is_in_the_running() && challenge_best(best);
      const auto state = campaign_.journal.state();
      if (state->best == best) {
        conclude();
        return;
      }
    }
  }

 private:
  void record(Change change) const {
    campaign_.journal.append(attempt_.number, std::move(change));
  }

  StageContext context(const std::string& module) const {
    return make_context(campaign_, attempt_, module);
  }

  const Attempt& parent_of(const Attempt& child) const {
    return *campaign_.journal.state()->find(child.proposal.value().parent);
  }

  // Each step returns whether the attempt goes on.
  bool fail(const std::string& why) {
    end_.failure = why;
    return why.empty() && attempt_.tampered_with.empty();
  }

  bool propose() {
    if (attempt_.proposal) {
      return true;
    }
    const StageContext given = context("ideation");
    const std::string commit = campaign_.journal.state()->find(given.best.branch)->work->commit;
    const StageStep step = run_module(lane_, attempt_, given, commit);
    if (!fail(step.failure)) {
      return false;
    }
    const Proposal proposal = step.proposal.value_or(Proposal());
    if (const auto state = campaign_.journal.state();
        !state->find(proposal.parent) || !state->find(proposal.parent)->facts().can_be_parent) {
      throw Error(
          fmt::format("the stage {} chose the parent `{}`, which cannot be one; mend it, or "
                      "pass --stage ideation=NAME",
                      campaign_.launch.modules.at("ideation").stage, proposal.parent));
    }
    record(Proposed{proposal});
    return true;
  }

  bool implement() {
    if (attempt_.work) {
      return fail(attempt_.work->failure);
    }
    if (!attempt_.session && !attempt_.answers.contains("implementation")) {
      const auto spent = money_spent(*campaign_.journal.state());
      if (spent || !session_seconds(campaign_, "implementation")) {
        return fail("the budget left nothing for its implementation");
      }
      // For a stage that needs no session.
      lane_.reset(parent_of(attempt_).work->commit);
    }
    const StageStep step =
        run_module(lane_, attempt_, context("implementation"), parent_of(attempt_).work->commit);
    try {
      record(Committed{commit(), step.failure});
    } catch (const git::Uncommittable& error) {
      return fail(fmt::format("what it left cannot be committed: {}", error.what()));
    }
    return fail(step.failure);
  }

  std::string commit() const {
    const git::Repository& repository = lane_.checkout().repository();
    const std::string& idea = attempt_.proposal->idea;
    std::string id = lane_.checkout().commit(
        parent_of(attempt_).work->commit,
        replaced(fmt::format("{}: {}\n\n{}\n", attempt_.branch(), one_line(idea, 60),
                             clipped(idea, 4000)),
                 {"\0", 1}, ""),
        {[&](const std::string& path, bool is_known) {
           return !is_staged(path) &&
                  (is_known || campaign_.office.is_entry(path) || !repository.ignores(path));
         },
         [secrets = campaign_.secrets.now()](std::string bytes, std::string_view before) {
           // One that the file already had is its user's, and the program may need it.
           Variables added = secrets;
           std::erase_if(added,
                         [&](const auto& secret) { return before.contains(secret.second); });
           return without_secrets(std::move(bytes), added);
         }});
    campaign_.set_branch(repository, attempt_.branch(), id);
    // So that nothing passes review by hiding in an ancestor that had none.
    const Attempt* base = &parent_of(attempt_);
    while (base->number != 0 && base->state() != AttemptState::accepted) {
      base = &parent_of(*base);
    }
    write_file(
        campaign_.layout.attempt(attempt_.branch()) / diff_name,
        campaign_.secrets.mask(
            git::Repository(campaign_.layout.root).diff(base->work->commit, id, longest_diff)));
    return id;
  }

  bool challenge_best(int best) const {
    return challenge(series_of(lane_, attempt_, search_series), campaign_.attempt(best).runs(),
                     campaign_.launch.maximize);
  }

  bool measure() const {
    const int best = campaign_.journal.state()->best;
    challenge_best(best);
    return attempt_.score().has_value();
  }

  void review() {
    const std::string& commit = attempt_.work->commit;
    end_.verdict = run_module(lane_, attempt_, context("verification"), commit).verdict;
    if (end_.verdict && !contains(std::array{"valid", "void"}, end_.verdict->verdict)) {
      end_.verdict->verdict = "unverified";
    }
    StageContext given = context("feedback");
    given.attempt.verdict = end_.verdict;
    end_.judgment = run_module(lane_, attempt_, given, commit).judgment;
  }

  AttemptState outcome() const {
    const std::string verdict = end_.verdict ? end_.verdict->verdict : "valid";
    if (verdict == "void") {
      return AttemptState::voided;
    }
    if (!attempt_.tampered_with.empty()) {
      return AttemptState::rejected;
    }
    if (!attempt_.score()) {
      return AttemptState::failed;
    }
    if (!end_.judgment) {
      return AttemptState::unjudged;
    }
    if (!end_.judgment->valid) {
      return AttemptState::rejected;
    }
    return verdict == "valid" ? AttemptState::accepted : AttemptState::unverified;
  }

  bool is_in_the_running() const {
    return outcome() == AttemptState::accepted || outcome() == AttemptState::unverified;
  }

  void conclude() {
    end_.state = outcome();
    if (!attempt_.tampered_with.empty()) {
      end_.failure = attempt_.tampered_with + " was changed, and no attempt may change it";
    } else if (!attempt_.runs().empty()) {
      end_.failure = attempt_.runs().back().failure;
    }
    end_.beat_parent =
        end_.state == AttemptState::accepted &&
        beats(attempt_.runs(), parent_of(attempt_).runs(), campaign_.launch.maximize);
    record(end_);
  }

  Lane& lane_;
  Campaign& campaign_;
  const Attempt& attempt_;
  AttemptEnded end_;
};

}  // namespace

void run_attempt(Lane& lane, const Attempt& attempt) {
  Experiment(lane, attempt).run();
  const Campaign& campaign = lane.campaign();
  campaign.services.log(describe_line(*campaign.journal.state(), attempt));
}

}  // namespace hame::campaign
