#include <algorithm>
#include <numeric>
#include <random>
#include <unordered_map>

#include <hame/trace/shapes.hpp>
#include <hame/trace/tasks.hpp>

namespace hame {
namespace {

void add_ids(Value value, std::vector<ValueId>& ids) {
  if (value.is_container()) {
    std::ranges::for_each(value.items(), [&](Value item) { add_ids(item, ids); });
  } else if (is_identifying(value)) {
    ids.push_back(value.identity());
  }
}

// A customer may be looked up in several ways, but the next call then names the same account.
std::vector<ValueId> marks_of(const Corpus& corpus, const Episode& episode) {
  if (const Value task = corpus.values[episode.header]["task"]; task && !task.is_null()) {
    return {task.identity()};
  }
  std::vector<ValueId> marks;
  size_t calls_with_ids = 0;
  for (const Call& call : corpus.calls_of(episode)) {
    std::vector<ValueId> ids;
    add_ids(corpus.values[call.arguments], ids);
    if (!ids.empty()) {
      // Together, since one of them alone may be a date or a postcode that strangers share.
      std::ranges::sort(ids);
      marks.push_back(
          corpus.values.array_of(ids, [&](ValueId id) { return corpus.values[id]; }).identity());
      const Value result = corpus.values[call.result].decoded();
      if (result.is_string() && is_identifying(result)) {
        marks.push_back(corpus.values.array({&result, 1}).identity());
      }
      for (const auto [key, value] : result.members()) {
        if (key.text().ends_with("id") && is_identifying(value) && calls_with_ids++ == 0) {
          marks.push_back(corpus.values.array({&value, 1}).identity());
        }
      }
      return marks;
    }
  }
  if (episode.request) {
    marks.push_back(corpus.values[episode.request].identity());
  }
  return marks;
}

}  // namespace

std::vector<uint32_t> number_tasks(const Corpus& corpus, std::span<const uint32_t> episodes) {
  std::vector<uint32_t> leaders(episodes.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](uint32_t at) {
    while (leaders[at] != at) {
      at = leaders[at] = leaders[leaders[at]];
    }
    return at;
  };
  std::unordered_map<ValueId, uint32_t> first_with;
  for (uint32_t at = 0; at < episodes.size(); ++at) {
    for (const ValueId mark : marks_of(corpus, corpus.episodes[episodes[at]])) {
      leaders[leader_of(at)] = leader_of(first_with.try_emplace(mark, at).first->second);
    }
  }
  std::unordered_map<uint32_t, uint32_t> numbers;
  std::vector<uint32_t> tasks(episodes.size());
  for (uint32_t at = 0; at < episodes.size(); ++at) {
    tasks[at] = numbers.try_emplace(leader_of(at), numbers.size()).first->second;
  }
  return tasks;
}

std::vector<uint32_t> take_sample(std::vector<uint32_t>& pool, size_t most, const Corpus& corpus) {
  constexpr size_t calls_per_episode = 25;
  constexpr size_t fewest = 20;
  // The standard fixes this generator's output, so every build takes the same sample.
  std::minstd_rand random(pool.size());
  std::vector<uint32_t> sample;
  size_t calls = 0;
  while (!pool.empty() && sample.size() < most &&
         (calls < most * calls_per_episode || sample.size() < fewest)) {
    std::swap(pool[random() % pool.size()], pool.back());
    calls += corpus.calls_of(corpus.episodes[sample.emplace_back(pool.back())]).size();
    pool.pop_back();
  }
  std::ranges::sort(sample);
  return sample;
}

}  // namespace hame
