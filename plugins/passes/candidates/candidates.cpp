// States what each episode suggests about how the agent works, one claim at a time.
#include <algorithm>
#include <map>
#include <set>

#include <hame/trace/flows.hpp>
#include <hame/trace/shapes.hpp>

namespace hame {
namespace {

class Proposer {
 public:
  explicit Proposer(const PassContext& pass)
      : corpus_(Corpus::of(pass)), values_(pass.values()), flows_(pass.rows<Flow>()) {}

  void propose_for(uint32_t index) {
    const Episode& episode = corpus_.episodes[index];
    const size_t first = candidates.size();
    const auto add = [&](Claim claim, ValueId tool, ValueId detail, ValueId other) {
      candidates.push_back({index, claim, tool, detail, other});
    };
    const auto own_flows = flows_of(episode, flows_);
    std::set<ValueId> called;
    ValueId previous = 0;
    for (uint32_t at = episode.first_call; at < episode.end_call; ++at) {
      const Call& call = corpus_.calls[at];
      if (call.effect == Effect::decision) {
        add(Claim::semantic, call.tool, 0, 0);
        continue;
      }
      if (called.insert(call.tool).second) {
        add(Claim::control, call.tool, 0, previous);
      }
      previous = call.tool;
      const auto flows = std::ranges::equal_range(own_flows, at, {}, &Flow::call);
      for (const auto [name, value] : values_[call.arguments].members()) {
        const auto flow = std::ranges::find(flows, name.id(), &Flow::argument);
        add(flow == flows.end() ? Claim::semantic : Claim::dataflow, call.tool, name.id(),
            flow == flows.end() ? value.identity() : source_of(*flow));
      }
      if (call.error) {
        const Value words =
            values_.string(error_class(values_[call.error], values_[call.arguments]));
        add(Claim::recovery, call.tool, words.id(),
            at + 1 < episode.end_call ? corpus_.calls[at + 1].tool : 0);
      }
    }
    const auto key = [](const Candidate& each) {
      return std::tuple(each.claim, each.tool, each.detail, each.other);
    };
    const auto own = std::ranges::subrange(candidates.begin() + static_cast<ptrdiff_t>(first),
                                           candidates.end());
    std::ranges::sort(own, {}, key);
    candidates.erase(std::ranges::unique(own, {}, key).begin(), candidates.end());
  }

  std::vector<Candidate> candidates;

 private:
  ValueId source_of(const Flow& flow) {
    const ValueId tool = flow.source_call == no_index ? 0 : corpus_.calls[flow.source_call].tool;
    const auto [entry, is_new] = sources_.try_emplace({flow.source, tool, flow.source_shape});
    if (is_new) {
      entry->second = values_
                          .string(describe_source(flow.source, values_[tool].text(),
                                                  values_[flow.source_shape].text()))
                          .id();
    }
    return entry->second;
  }

  Corpus corpus_;
  Values values_;
  std::span<const Flow> flows_;
  std::map<std::tuple<Source, ValueId, ValueId>, ValueId> sources_;
};

struct Candidates {
  static constexpr auto needs =
      names(Episode::artifact, Call::artifact, Message::artifact, Flow::artifact);
  static constexpr auto makes = names(Candidate::artifact);

  static void run(const PassContext& pass) {
    Proposer proposer(pass);
    for (uint32_t index = 0; index < pass.rows<Episode>().size(); ++index) {
      if (pass.includes(index)) {
        proposer.propose_for(index);
      }
    }
    pass.write(proposer.candidates);
  }

  static std::string dump(const PassContext& pass, std::string_view) {
    const Values values = pass.values();
    std::string text;
    for (const Candidate& each : pass.rows<Candidate>()) {
      text += fmt::format(
          "{} {} {} [{}] [{}]\n", values[pass.rows<Episode>()[each.episode].name].text(),
          claim_names.at(static_cast<size_t>(each.claim)), values[each.tool].text(),
          values[each.detail].text(), values[each.other].text());
    }
    return text;
  }
};

}  // namespace
}  // namespace hame

HAME_PASS(hame::Candidates, "candidates",
          "State each episode's claims about data, order and recovery");
