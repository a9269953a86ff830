// What the walks do when a call fails: retry it, do something else, or stop.
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/value/json.hpp>

#include "learner.hpp"
#include "particulars.hpp"

namespace hame::staticize {
namespace {

std::string class_of_call(const Draft& draft, const Call& call) {
  return error_class(draft.values[call.error], draft.values[call.arguments]);
}

// Classes that differ only after their first words, as by a name, become what they share.
std::map<std::string, std::string> merge_classes(
    const std::map<std::string, std::set<uint32_t>>& subjects_by_class) {
  std::map<std::string, std::set<uint32_t>> subjects_by_word;
  for (const auto& [words, subjects] : subjects_by_class) {
    for (const std::string& word : words_of(words)) {
      subjects_by_word[word].insert(subjects.begin(), subjects.end());
    }
  }
  std::map<std::string, std::string> merged;
  for (const auto& [words, subjects] : subjects_by_class) {
    auto shared = words_of(words);
    const size_t dropped = std::erase_if(
        shared, [&](const std::string& word) { return subjects_by_word[word].size() < 2; });
    merged[words] = shared.size() >= std::max<size_t>(dropped, 2)
                        ? fmt::format("{}", fmt::join(shared, " "))
                        : words;
  }
  return merged;
}

Expression mentions_any(Slot error, const std::set<std::string>& classes, Values make) {
  std::vector<Expression> tests;
  tests.reserve(classes.size());
  for (const std::string& words : classes) {
    tests.push_back({Op::mentions, {ref(error), constant(make.string(words))}});
  }
  return any_of(std::move(tests));
}

// Each walk's run of one and the same call, made again for as long as it failed.
class Tries {
 public:
  Tries(const Draft& draft, const Walks& walks) : draft_(draft), walks_(walks) {
    std::map<std::string, std::set<uint32_t>> subjects_by_class;
    for (const Walk* walk : walks) {
      uint32_t& count = counts_.emplace_back(1);
      for (uint32_t at = walk->at; draft.call(at).error; ++at, ++count) {
        subjects_by_class[class_of_call(draft, draft.call(at))].insert(walk->subject);
        if (at + 1 == walk->end || !is_same_call(draft.call(at), draft.call(at + 1))) {
          break;
        }
      }
    }
    most_ = std::ranges::max(counts_);
    classes_ = merge_classes(subjects_by_class);
  }

  uint32_t most() const { return most_; }
  const std::string& class_of(uint32_t call) const {
    return classes_.at(class_of_call(draft_, draft_.call(call)));
  }

  // The failures that are retried until the attempts run out. For a write there is no exception.
  std::set<std::string> retried() const {
    std::map<std::string, std::pair<size_t, size_t>> retries_and_stops;
    for (size_t i = 0; i < walks_.size(); ++i) {
      for (uint32_t n = 1;
           n <= counts_[i] && n < most() && draft_.call(walks_[i]->at + n - 1).error; ++n) {
        auto& [retries, stops] = retries_and_stops[class_of(walks_[i]->at + n - 1)];
        ++(n < counts_[i] ? retries : stops);
      }
    }
    const bool is_read = draft_.call(walks_[0]->at).effect == Effect::read;
    std::set<std::string> classes;
    for (const auto& [words, tally] : retries_and_stops) {
      if (tally.first > tally.second && (is_read || tally.second == 0)) {
        classes.insert(words);
      }
    }
    return classes;
  }

  uint32_t count(size_t walk) const { return counts_[walk]; }

 private:
  bool is_same_call(const Call& a, const Call& b) const {
    return a.tool == b.tool && draft_.values[a.arguments] == draft_.values[b.arguments];
  }

  const Draft& draft_;
  const Walks& walks_;
  std::vector<uint32_t> counts_;
  uint32_t most_ = 0;
  std::map<std::string, std::string> classes_;
};

}  // namespace

// Emits the action, and moves each walk past it.
void Learner::make_calls(const Walks& walks, Action action, Block& out) {
  const Tries tries(draft_, walks);
  const std::set<std::string> retried = tries.retried();
  if (std::ranges::any_of(walks,
                          [&](const Walk* walk) { return draft_.call(walk->at).error != 0; })) {
    action.error_store = draft_.add_slot("error");
  }
  if (!retried.empty()) {
    action.retry_when = mentions_any(action.error_store, retried, draft_.values);
    action.attempts = tries.most();
  }
  Walks failed;
  Walks succeeded;
  for (size_t i = 0; i < walks.size(); ++i) {
    Walk& walk = *walks[i];
    const uint32_t last = walk.at + tries.count(i) - 1;
    while (walk.at < last && retried.contains(tries.class_of(walk.at))) {
      ++walk.at;
    }
    const Call& call = draft_.call(walk.at);
    if (call.error) {
      draft_.error_classes[action.error_store].insert(tries.class_of(walk.at));
      walk.board.set(action.error_store, draft_.values.string(to_text(draft_.values[call.error])));
    }
    (call.error ? failed : succeeded).push_back(&walk);
    draft_.record_result(walk, walk.at++, action.store);
  }
  if (const auto visible = draft_.visible(); !std::ranges::contains(visible, action.store)) {
    draft_.scope.push_back(action.store);
  }
  out.push_back({std::move(action)});
  if (!failed.empty()) {
    learn_recovery(failed, succeeded, out.back());
  }
}

void Learner::learn_recovery(const Walks& failed, const Walks& succeeded, Node& node) {
  Action& action = *node.as<Action>();
  draft_.scope.push_back(action.error_store);
  Block recovery;
  if (has_user_spoken(failed)) {
    hand_off(failed, "the agent turned to the user after this failure", recovery);
  } else {
    // What the fallback returns stands in for what the call would have.
    recovery = learn_until_join(failed, succeeded, 0, action.store);
    finish_if_over(failed, succeeded, recovery);
  }
  // Carrying on regardless, or after a retry, is only for the failures that were seen.
  const bool is_fallback = !recovery.empty() && recovery.front().as<Action>() &&
                           action.attempts == 1 &&
                           recovery.front().as<Action>()->tool != action.tool;
  if (!is_fallback) {
    action.recover_when = mentions_any(action.error_store,
                                       draft_.error_classes.at(action.error_store), draft_.values);
  }
  node.children.push_back(as_node(std::move(recovery)));
}

}  // namespace hame::staticize
