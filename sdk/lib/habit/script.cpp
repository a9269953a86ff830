#include <algorithm>
#include <utility>

#include <hame/habit/script.hpp>

namespace hame::habit {

double tokens_in(Value value) {
  double tokens = (static_cast<double>(value.text().size()) + 3) / bytes_per_token;
  for (size_t i = 0; i < value.size(); ++i) {
    tokens += tokens_in(value.at(i)) + (value.is_object() ? tokens_in(value.key_at(i)) : 0);
  }
  return tokens;
}

std::vector<Line> script_of(const Corpus& corpus, std::span<const Companion> companions,
                            const Episode& episode) {
  std::vector<Line> script;
  const auto add = [&](Line line, bool joins_call) {
    const Line* before = script.empty() ? nullptr : &script.back();
    const bool joins =
        before && !line.is_from_user() && (before->call ? joins_call : !before->is_from_user());
    line.turn = before ? before->turn + (joins ? 0 : 1) : 0;
    script.push_back(line);
  };
  auto messages = corpus.messages_of(episode);
  for (uint32_t at = episode.first_call; at <= episode.end_call; ++at) {
    for (; !messages.empty() && messages.front().next_call <= at; messages = messages.subspan(1)) {
      add({nullptr, messages.data(), 0, tokens_in(corpus.values[messages.front().text])}, false);
    }
    if (at == episode.end_call || corpus.calls[at].effect == Effect::decision) {
      continue;
    }
    const Call& call = corpus.calls[at];
    const bool is_companion =
        companions.empty() ? at > episode.first_call && call.effect == Effect::read &&
                                 corpus.calls[at - 1].tool == call.tool
                           : std::ranges::binary_search(companions, at, {}, &Companion::call);
    add({&call, nullptr, 0,
         tokens_in(corpus.values[call.arguments]) +
             tokens_in(corpus.values[call.error ? call.error : call.result]),
         is_companion && !companions.empty()},
        is_companion);
  }
  return script;
}

Rehearsal::Rehearsal(const Habits& habits, Values values, std::span<const Line> script,
                     double prompt_tokens)
    : values_(values),
      script_(script),
      is_taken_(script.size()),
      conversation_(habits, values),
      context_tokens_(prompt_tokens) {}

void Rehearsal::take(const Line& line) {
  is_taken_[static_cast<size_t>(&line - script_.data())] = true;
  while (next_ < script_.size() && is_taken_[next_]) {
    ++next_;
  }
  context_tokens_ += line.tokens;
  if (const Call* call = line.call) {
    conversation_.add_call(values_[call->tool].text(), values_[call->arguments],
                           values_[call->error ? call->error : call->result], call->error != 0);
  } else {
    conversation_.add_message(line.is_from_user(), values_[line.message->text].text());
  }
}

const Line* Rehearsal::find_read(std::string_view tool, Value arguments) const {
  for (size_t at = next_; at < script_.size(); ++at) {
    const Call* call = script_[at].call;
    if (call && call->effect == Effect::write) {
      break;
    }
    if (call && !is_taken_[at] && values_[call->arguments] == arguments &&
        values_[call->tool].text() == tool) {
      return &script_[at];
    }
  }
  return nullptr;
}

size_t Rehearsal::turns_left() const {
  size_t turns = 1;
  for (size_t at = next_ + 1; at < script_.size(); ++at) {
    turns += !script_[at].is_from_user() && script_[at].turn != script_[at - 1].turn ? 1 : 0;
  }
  return turns;
}

Rehearsal::Tally Rehearsal::play(const std::function<std::vector<Read>()>& decide) {
  Tally tally{.calls = static_cast<double>(std::ranges::count_if(script_, &Line::call))};
  std::optional<size_t> last_turn;
  // An agent answers the user and its own calls, but a greeting answers nothing.
  for (bool is_asked = false; next_ < script_.size() || is_asked;) {
    const Line* line = next_ < script_.size() ? &script_[next_] : nullptr;
    if (!is_asked && !line->call) {
      take(*line);
      is_asked = line->is_from_user() && next_ < script_.size();
      continue;
    }
    const std::vector<Read> reads = decide();
    for (const Read& read : reads) {
      if (const Line* recorded = find_read(read.habit->tool, read.arguments)) {
        ++tally.served;
        take(*recorded);
      } else {
        ++tally.wasted;
        context_tokens_ += read.habit->result_tokens;
        conversation_.add_call(values_.string(read.habit->tool).text(), read.arguments, {}, false);
      }
    }
    is_asked = !reads.empty();
    if (is_asked) {
      continue;
    }
    // What is said before a call goes with the next call that is left.
    const double context = context_tokens_;
    size_t turn = SIZE_MAX;
    while (next_ < script_.size() && !script_[next_].is_from_user() &&
           (!is_asked || (script_[next_].is_parallel && script_[next_].turn == turn))) {
      turn = script_[next_].turn;
      is_asked = script_[next_].call != nullptr;
      take(script_[next_]);
    }
    if (std::exchange(last_turn, turn) != turn) {
      ++tally.turns;
      tally.tokens += context;
    }
  }
  return tally;
}

}  // namespace hame::habit
