// `hame capture outcome`
#include <array>
#include <utility>

#include <fmt/format.h>
#include <fnmatch.h>

#include <hame/base/file.hpp>
#include <hame/base/text.hpp>
#include <hame/store/control.hpp>
#include <hame/value/decimal.hpp>

#include "verbs.hpp"

namespace hame::capture {
namespace {

Value outcome_from(Values make, std::string_view text) {
  return is_json_number(text) ? make.object({{"reward", make.parse(text)}})
                              : make.object({{"verdict", make.string(text)}});
}

bool is_verdict(std::string_view text) {
  return contains(
      std::array{"pass", "passed", "success", "true", "ok", "fail", "failed", "failure", "false"},
      lower(text));
}

// Each line is an episode, a separator, and a reward or a verdict. The first may be a heading.
Labels labels_in_file(Values make, const std::string& path,
                      const std::set<std::string>& episodes) {
  constexpr size_t largest = size_t{64} << 20;
  const std::string text = read_whole(path, largest);
  Labels labels;
  size_t number = 0;
  bool may_be_heading = true;
  for (const std::string_view raw : lines_of(without_bom(text))) {
    ++number;
    const std::string_view line = trim(raw, " \t,;");
    if (line.empty()) {
      continue;
    }
    const size_t gap = std::min(line.find_last_of(",;\t"), line.size());
    const std::string episode(trim(line.substr(0, gap), " \""));
    const std::string_view label = trim(line.substr(gap), " \",;\t");
    const bool is_label = is_json_number(label) || is_verdict(label);
    if (std::exchange(may_be_heading, false) && !is_label && !episodes.contains(episode) &&
        gap < line.size() && !line.starts_with('{')) {
      continue;
    }
    if (!is_label || !episodes.contains(episode)) {
      throw Error(fmt::format(
          "{}:{}: {}; write EPISODE,REWARD or EPISODE,pass or EPISODE,fail", path, number,
          is_label ? fmt::format("the capture has no episode '{}'", printable(episode))
                   : "the last column is no label"));
    }
    labels.emplace_back(episode, outcome_from(make, label));
  }
  if (labels.empty()) {
    throw Error(fmt::format("{} has no label; write one EPISODE,REWARD on each line", path));
  }
  return labels;
}

Labels labels_for(Value outcome, const OutcomeOptions& options,
                  const std::set<std::string>& episodes) {
  std::set<std::string> chosen =
      options.all || options.unlabelled ? episodes : std::set<std::string>();
  for (const std::string& name : options.episodes) {
    const auto matches = [&](const std::string& episode) {
      return fnmatch(name.c_str(), episode.c_str(), 0) == 0;
    };
    if (episodes.contains(name) || std::ranges::none_of(episodes, matches)) {
      chosen.insert(name);
    } else {
      std::ranges::copy_if(episodes, std::inserter(chosen, chosen.end()), matches);
    }
  }
  Labels labels;
  for (const std::string& episode : chosen) {
    labels.emplace_back(episode, outcome);
  }
  return labels;
}

}  // namespace

void record_outcomes(const Services& services, const std::string& id,
                     const OutcomeOptions& options, bool json) {
  if (options.file.empty() && options.episodes.empty() && !options.all && !options.unlabelled) {
    throw UsageError("name the episodes, or pass --all, --unlabelled or --from FILE");
  }
  if (options.file.empty() && !is_verdict(options.verdict) && !is_json_number(options.reward)) {
    throw UsageError("give --reward a number such as 1 or 0.5, or --verdict pass or fail");
  }
  const ValueTable make;
  Store store(services);
  const std::vector<std::string> names = store.episode_names(id);
  const std::set<std::string> episodes(names.begin(), names.end());
  const Value outcome = options.verdict.empty()
                            ? outcome_from(make, options.reward)
                            : make.object({{"verdict", make.string(options.verdict)}});
  Labels labels = options.file.empty() ? labels_for(outcome, options, episodes)
                                       : labels_in_file(make, options.file, episodes);
  if (options.unlabelled) {
    std::set<std::string_view> labelled;
    for (const auto [episode, label] : summarise(store, make, id)["outcomes"].members()) {
      labelled.insert(episode.text());
    }
    std::erase_if(labels, [&](const auto& label) { return labelled.contains(label.first); });
  }
  label_episodes(store, id, labels);
  confirm(id, fmt::format("Labelled {}.", counted(labels.size(), "episode")), json,
          {{"episodes", labels.size()}});
}

}  // namespace hame::capture
