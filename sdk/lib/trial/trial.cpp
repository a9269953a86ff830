#include <deque>
#include <numeric>
#include <random>
#include <thread>
#include <unordered_set>

#include <hame/process/forked_work.hpp>
#include <hame/trace/tasks.hpp>
#include <hame/trial/trial.hpp>

namespace hame::trial {
namespace {

using Indexes = std::vector<uint32_t>;
using Sequence = std::vector<std::pair<ValueId, Effect>>;

// The events of up to `most` episodes, of a bounded size in all.
std::vector<Event> sample_events(const std::vector<Event>& events, size_t most) {
  constexpr size_t events_per_episode = 60;
  if (most == SIZE_MAX) {
    return events;
  }
  std::vector<std::pair<ValueId, size_t>> episodes;
  std::unordered_map<ValueId, size_t> places;
  for (size_t place = 0; const Event& event : events) {
    if (episodes.empty() || episodes[place].first != event.episode) {
      place = places.try_emplace(event.episode, episodes.size()).first->second;
      episodes.resize(std::max(episodes.size(), place + 1), {event.episode, 0});
    }
    ++episodes[place].second;
  }
  std::minstd_rand random(episodes.size());
  std::unordered_set<ValueId> chosen;
  for (size_t room = most * events_per_episode; !episodes.empty() && chosen.size() < most;
       episodes.pop_back()) {
    std::swap(episodes[random() % episodes.size()], episodes.back());
    if (episodes.back().second <= room) {
      room -= episodes.back().second;
      chosen.insert(episodes.back().first);
    }
  }
  std::vector<Event> kept;
  std::ranges::copy_if(events, std::back_inserter(kept),
                       [&](const Event& event) { return chosen.contains(event.episode); });
  return kept;
}

class Ground {
 public:
  Ground(const Compiler& compiler, const std::vector<Event>& events, const TrialOptions& options)
      : services_(compiler.services()),
        options_(options),
        artifacts_(compiler.normalize(events)),
        corpus_{compiler.values(), rows<Episode>(), rows<Call>(), rows<Message>()} {
    Indexes all(corpus_.episodes.size());
    std::iota(all.begin(), all.end(), 0);
    tasks = number_tasks(corpus_, all);
    std::ranges::copy_if(all, std::back_inserter(successful), [&](uint32_t at) {
      return corpus_.episodes[at].outcome == hame::Outcome::succeeded;
    });
  }

  void score(const Package& package, const Indexes& episodes, Outcomes& into) const {
    const habit::Habits habits = habit::read_habits(package.habits);
    const Replayer replayer(package.procedure, corpus_);
    for (const uint32_t at : episodes) {
      services_.stop_if_cancelled();
      Outcome& outcome = into.emplace_back(rehearse(habits, at, [&](const habit::Rehearsal& now) {
        return habit::choose_reads(habits, now.conversation());
      }));
      const auto asked = [&](const Signature& signature, const Blackboard& board, Value recorded) {
        if (const auto is_right =
                options_.pick ? options_.pick(package.procedure, signature, board, recorded)
                              : std::nullopt) {
          ++outcome.picks;
          outcome.right_picks += *is_right ? 1 : 0;
        }
      };
      const Replay replay = replayer.replay(corpus_.episodes[at], {.asked = asked});
      outcome.procedure_calls = static_cast<double>(replay.matched_alone);
      outcome.wrong_writes = replay.wrong_write ? 1 : 0;
      outcome.reproduced = replay.reproduced ? 1 : 0;
    }
  }

  void score_baseline(const Indexes& taught, const Indexes& episodes, Outcomes& into) const {
    std::map<Sequence, size_t> counts;
    Sequence modal;
    for (const uint32_t at : taught) {
      const Sequence own = sequence_of(at);
      modal = ++counts[own] > counts[modal] ? own : modal;
    }
    for (const uint32_t at : episodes) {
      const Sequence own = sequence_of(at);
      const auto stray = std::ranges::mismatch(modal, own).in1;
      const auto kept = static_cast<size_t>(stray - modal.begin());
      habit::Habit next;
      Outcome& outcome = into.emplace_back(rehearse({}, at, [&](const habit::Rehearsal& now) {
        const size_t made = now.conversation().calls().size();
        const Call* call = now.next_call();
        if (!call || made > kept || made >= modal.size() || modal[made].second != Effect::read) {
          return std::vector<habit::Read>();
        }
        next.tool = corpus_.values[modal[made].first].text();
        return std::vector<habit::Read>{{&next, corpus_.values[call->arguments]}};
      }));
      outcome.procedure_calls = static_cast<double>(kept);
      outcome.wrong_writes = stray != modal.end() && stray->second == Effect::write ? 1 : 0;
      outcome.reproduced = own == modal ? 1 : 0;
    }
  }

  size_t count_tasks() const {
    std::unordered_set<uint32_t> seen;
    for (const uint32_t at : successful) {
      seen.insert(tasks[at]);
    }
    return seen.size();
  }

  Indexes tasks;  // of each episode
  Indexes successful;

 private:
  template <class Row>
  std::span<const Row> rows() const {
    return rows_of<Row>(artifacts_.at(Row::artifact));
  }

  Sequence sequence_of(uint32_t at) const {
    Sequence sequence;
    for (const Call& call : corpus_.calls_of(corpus_.episodes[at])) {
      sequence.emplace_back(call.tool, call.effect);
    }
    return sequence;
  }

  template <class Decide>
  Outcome rehearse(const habit::Habits& habits, uint32_t at, Decide decide) const {
    const auto script = habit::script_of(corpus_, rows<Companion>(), corpus_.episodes[at]);
    habit::Rehearsal alone(habits, corpus_.values, script, options_.prompt_tokens);
    habit::Rehearsal helped(habits, corpus_.values, script, options_.prompt_tokens);
    return {tasks[at], alone.play([] { return std::vector<habit::Read>(); }),
            helped.play([&] { return decide(helped); })};
  }

  Services services_;
  const TrialOptions& options_;
  Artifacts artifacts_;
  Corpus corpus_;
};

// Each compiler's package for the first mask, and so on. A value table is for one thread, so they
// are made in processes of their own, a few at a time.
std::vector<std::string> compile_folds(std::span<const Compiler> compilers,
                                       const std::vector<Event>& events,
                                       const std::vector<std::string>& masks) {
  const size_t at_once = std::min(std::thread::hardware_concurrency() + 1, 5U);
  const size_t count = masks.size() * compilers.size();
  const auto compile = [&](size_t i) {
    return compilers[i % compilers.size()].package(events, masks[i / compilers.size()]);
  };
  std::vector<std::string> packages;
  for (std::deque<ForkedWork> running; packages.size() < count; running.pop_front()) {
    for (size_t i = packages.size() + running.size(); i < count && running.size() < at_once; ++i) {
      running.emplace_back([&] { return compile(i); });
    }
    std::string made = running.front().result();
    // One that failed is made again here, where its error can be shown.
    packages.push_back(made.empty() ? compile(packages.size()) : std::move(made));
  }
  return packages;
}

}  // namespace

Trial cross_validate(std::span<const Compiler> compilers, const std::vector<Event>& events,
                     const TrialOptions& options) {
  const std::vector<Event> sample = sample_events(events, options.most_episodes);
  const Ground ground(compilers.front(), sample, options);
  Trial trial{std::vector<Outcomes>(compilers.size()), {}, ground.count_tasks()};
  trial.folds = std::min(options.folds, trial.tasks);
  // Dealt in turn, so that each fold has successes.
  std::unordered_map<uint32_t, size_t> fold_of_task;
  for (const uint32_t at : ground.successful) {
    fold_of_task.try_emplace(ground.tasks[at], fold_of_task.size() % trial.folds);
  }
  std::vector<std::string> masks(trial.folds > 1 ? trial.folds : 0);
  for (size_t fold = 0; fold < masks.size(); ++fold) {
    for (const uint32_t task : ground.tasks) {
      masks[fold] += fold_of_task.contains(task) && fold_of_task[task] == fold ? '\0' : '\1';
    }
  }
  const std::vector<std::string> packages = compile_folds(compilers, sample, masks);
  for (size_t next = 0; const std::string& mask : masks) {
    Indexes taught;
    Indexes held;
    for (const uint32_t at : ground.successful) {
      (mask[at] != 0 ? taught : held).push_back(at);
    }
    for (size_t i = 0; i < compilers.size(); ++i) {
      ground.score(unpack_package(packages[next++], compilers[i].values()), held,
                   trial.contenders[i]);
    }
    ground.score_baseline(taught, held, trial.baseline);
  }
  return trial;
}

Trial hold_out(std::span<const Package> packages, const Compiler& compiler,
               const std::vector<Event>& events, const TrialOptions& options) {
  const Ground ground(compiler, sample_events(events, options.most_episodes), options);
  Trial trial{.tasks = ground.count_tasks()};
  for (const Package& package : packages) {
    ground.score(package, ground.successful, trial.contenders.emplace_back());
  }
  ground.score_baseline(ground.successful, ground.successful, trial.baseline);
  return trial;
}

}  // namespace hame::trial
