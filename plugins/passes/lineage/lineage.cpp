// Finds where each scalar of each call's arguments first came from. Values are interned, so an
// exact source costs one look-up; only what is left over is searched for in text.
#include <algorithm>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include <hame/artifacts.hpp>
#include <hame/base/text.hpp>
#include <hame/behavior/path.hpp>
#include <hame/trace/flows.hpp>
#include <hame/trace/shapes.hpp>

namespace hame {
namespace {

// Text is searched only this far back, which keeps a long episode linear.
constexpr uint32_t recent_calls = 6;
constexpr size_t recent_messages = 32;

// Visits the scalars inside a value, and can spell the way to the current one.
class Scalars {
 public:
  // Stops, and returns true, as soon as `visit` does.
  template <class Visit>
  bool any_of(Value value, const Visit& visit) {
    value = value.decoded();
    if (!value.is_container()) {
      return value && visit(value);
    }
    way_.emplace_back(value, 0);
    bool found = false;
    for (size_t i = 0, size = value.size(); i < size && !found; ++i) {
      way_.back().second = i;
      found = any_of(value.at(i), visit);
    }
    way_.pop_back();
    return found;
  }

  Value path(Values make, bool with_wildcards = false) const {
    std::string text;
    for (const auto& [container, index] : way_) {
      const Value key = container.key_at(index);
      if (with_wildcards && (!key || is_data_key(key.text()))) {
        text += "[*]";
      } else if (key) {
        write_key_step(text, key.text());
      } else {
        text.append("[").append(std::to_string(index)).append("]");
      }
    }
    return make.string(text);
  }

 private:
  std::vector<std::pair<Value, size_t>> way_;
};

// Flags and the commonest small values are everywhere, so meeting one again shows nothing.
bool is_traceable(Value value) {
  return value.is_string()
             ? value.text().size() > 1
             : value.is_number() && std::abs(value.number()) != 1 && value.number() != 0;
}

class Tracer {
 public:
  explicit Tracer(const Corpus& corpus) : corpus_(corpus), values_(corpus.values) {}

  void trace(const Episode& episode) {
    list_wanted(episode);
    const Value inputs = corpus_.inputs_of(episode);
    note_sources(inputs, Source::input, no_index, episode.first_call);
    for (uint32_t call = episode.first_call; is_any_wanted_from(call + 1); ++call) {
      note_sources(values_[corpus_.calls[call].result], Source::result, call, call + 1);
    }
    for (Wanted& wanted : wanted_) {
      first_use_.erase(wanted.value.identity());
      if (wanted.is_found || search_text(episode, wanted)) {
        flows.push_back(wanted.flow);
      }
    }
  }

  std::vector<Flow> flows;

 private:
  struct Wanted {
    Flow flow;
    Value value;
    uint32_t next_use = 0;  // of the same value, counted from 1
    bool is_found = false;
  };

  void list_wanted(const Episode& episode) {
    wanted_.clear();
    for (uint32_t call = episode.first_call; call < episode.end_call; ++call) {
      for (const auto [name, argument] : values_[corpus_.calls[call].arguments].members()) {
        scalars_.any_of(argument, [&, id = name.id()](Value scalar) {
          if (is_traceable(scalar)) {
            wanted_.push_back({{call, id, scalars_.path(values_).id()}, scalar});
          }
          return false;
        });
      }
    }
    for (size_t i = wanted_.size(); i > 0; --i) {
      wanted_[i - 1].next_use =
          std::exchange(first_use_[wanted_[i - 1].value.identity()], static_cast<uint32_t>(i));
    }
    unfound_end_ = wanted_.size();
  }

  // Whether this call or a later one has a value with no source yet.
  bool is_any_wanted_from(uint32_t call) {
    while (unfound_end_ > 0 && wanted_[unfound_end_ - 1].is_found) {
      --unfound_end_;
    }
    return unfound_end_ > 0 && wanted_[unfound_end_ - 1].flow.call >= call;
  }

  void note_sources(Value holder, Source source, uint32_t source_call, uint32_t first_user) {
    scalars_.any_of(holder, [&](Value scalar) {
      if (const auto first = first_use_.find(scalar.identity()); first != first_use_.end()) {
        // Each use is looked at once: a later source is never a first one.
        for (uint32_t use = std::exchange(first->second, 0); use != 0;
             use = wanted_[use - 1].next_use) {
          if (wanted_[use - 1].flow.call >= first_user) {
            found(wanted_[use - 1], source, source_call);
          }
        }
      }
      return !is_any_wanted_from(first_user);
    });
  }

  bool found(Wanted& wanted, Source source, uint32_t source_call) const {
    wanted.flow.source = source;
    wanted.flow.source_call = source_call;
    wanted.flow.source_path = scalars_.path(values_).id();
    wanted.flow.source_shape = scalars_.path(values_, true).id();
    return wanted.is_found = true;
  }

  bool search_text(const Episode& episode, Wanted& wanted) {
    const std::string_view text = wanted.value.text();
    const auto messages = corpus_.messages_of(episode);
    const auto said =
        std::span(messages.begin(),
                  std::ranges::upper_bound(messages, wanted.flow.call, {}, &Message::next_call));
    for (const Message& message : said.last(std::min(said.size(), recent_messages))) {
      if (message.from_user && has_token(values_[message.text].text(), text)) {
        return found(wanted, Source::user, no_index);
      }
    }
    for (uint32_t back = 1; back <= std::min(recent_calls, wanted.flow.call - episode.first_call);
         ++back) {
      const uint32_t call = wanted.flow.call - back;
      const auto is_source = [&](Value scalar) {
        const bool is_longer = scalar.text().size() > text.size();
        const std::string_view part = is_longer ? text : scalar.text();
        return part.size() > 1 && has_token(is_longer ? scalar.text() : text, part) &&
               is_identifying(part) &&
               found(wanted, is_longer ? Source::result_text : Source::around_result, call);
      };
      if (scalars_.any_of(values_[corpus_.calls[call].result], is_source)) {
        return true;
      }
    }
    return false;
  }

  const Corpus& corpus_;
  Values values_;
  Scalars scalars_;
  std::vector<Wanted> wanted_;
  // By identity: a place in `wanted_`, counted from 1.
  boost::unordered_flat_map<ValueId, uint32_t> first_use_;
  size_t unfound_end_ = 0;  // in `wanted_`, all from here on are found
};

struct Lineage {
  static constexpr auto needs = names(Episode::artifact, Call::artifact, Message::artifact);
  static constexpr auto makes = names(Flow::artifact);

  static void run(const PassContext& pass) {
    const Corpus corpus = Corpus::of(pass);
    Tracer tracer(corpus);
    for (const Episode& episode : corpus.episodes) {
      tracer.trace(episode);
    }
    pass.write(tracer.flows);
  }

  static std::string dump(const PassContext& pass, std::string_view) {
    const Corpus corpus = Corpus::of(pass);
    std::string text;
    for (const Flow& flow : pass.rows<Flow>()) {
      text += fmt::format("{} -> {}\n", describe_source(flow, corpus, 0),
                          describe_target(flow, corpus, 0));
    }
    return text;
  }
};

}  // namespace
}  // namespace hame

HAME_PASS(hame::Lineage, "lineage", "Find where each argument's value came from");
