#include "uses.hpp"

#include <ranges>

#include <strings.h>

#include <hame/trace/shapes.hpp>
#include <hame/value/json.hpp>

namespace hame::habit {
namespace {

constexpr size_t most_contents = 2000;

void flatten(Value value, Route& place, std::map<Route, Use>& into) {
  if (!place.empty() && (!value.is_object() || value.size() == 0 || is_collection(value))) {
    into[place] = {value};
    return;
  }
  for (const auto [key, member] : value.members()) {
    place.push_back(key.str());
    flatten(member, place, into);
    place.pop_back();
  }
}

class Reader {
 public:
  Reader(Uses& uses, const Habits& habits, Values values)
      : uses_(uses), habits_(habits), values_(values) {}

  void read(const Lesson& lesson) {
    Conversation talk(habits_, values_);
    std::vector<Text>& texts = uses_.texts[&lesson];
    // Only values that some read goes on to use are worth a record.
    known_.clear();
    const size_t first = uses_.reads.size();
    for (const Line& line : lesson.start()) {
      if (line.call && line.call->effect == Effect::read) {
        Route place;
        RecordedRead& read = uses_.reads.emplace_back(&lesson, values_[line.call->tool].str());
        flatten(values_[line.call->arguments], place, read.arguments);
        read.tokens = line.tokens;
        for (const auto& [at, use] : read.arguments) {
          known_[use.value.identity()];
        }
      }
    }
    for (size_t next = first; const Line& line : lesson.start()) {
      if (line.is_from_user()) {
        talk.add_message(true, values_[line.message->text].text());
        texts.push_back(
            {"", Spans(talk.user_messages().empty() ? "" : talk.user_messages().back())});
      } else if (const Call* call = line.call) {
        if (call->effect == Effect::read) {
          explain(uses_.reads[next++], talk, texts);
        }
        talk.add_call(values_[call->tool].text(), values_[call->arguments], values_[call->result],
                      call->error != 0);
        remember(talk.calls().back(), texts);
      }
    }
  }

 private:
  uint32_t number(const Origin& origin) {
    const auto [entry, is_new] = numbers_.try_emplace(
        {origin.type, origin.tool, origin.route, origin.json}, uses_.origins.size());
    if (is_new) {
      uses_.origins.push_back(origin);
    }
    return entry->second;
  }

  void remember(const Called& call, std::vector<Text>& texts) {
    if (call.has_failed) {
      return;
    }
    for (const Origin::Type type : {Origin::Type::result, Origin::Type::argument}) {
      for_each_content(type == Origin::Type::result ? call.result : call.arguments, most_contents,
                       [&](const Route& route, Value value) {
                         const auto wanted = known_.find(value.identity());
                         if (wanted != known_.end() &&
                             (value.is_string() || value.is_number() || value.size() > 0)) {
                           wanted->second.insert(number(
                               {.type = type, .tool = std::string(call.tool), .route = route}));
                         }
                       });
    }
    for (const std::string_view text : texts_in(call.result)) {
      texts.push_back({std::string(call.tool), Spans(text)});
    }
  }

  void explain(RecordedRead& read, const Conversation& talk, const std::vector<Text>& texts) {
    read.texts_seen = texts.size();
    for (auto& [place, use] : read.arguments) {
      std::set<uint32_t> origins = known_[use.value.identity()];
      const bool is_in_result = !origins.empty();
      for (const Text& text : texts) {
        const bool is_users = text.tool.empty();
        if ((is_users || (!is_in_result && is_identifying(use.value))) &&
            !spans_of(text.spans, use.value).empty()) {
          origins.insert(
              number({.type = is_users ? Origin::Type::user_text : Origin::Type::result_text,
                      .tool = text.tool}));
        }
      }
      if (!is_identifying(use.value) && to_json(use.value).size() < 200) {
        origins.insert(number({.json = to_json(use.value)}));
      }
      use.origins.assign(origins.begin(), origins.end());
      for (const Called& call : talk.calls()) {
        if (talk.has_succeeded(call.tool)) {
          use.succeeded.insert(call.tool);
        }
      }
    }
  }

  Uses& uses_;
  const Habits& habits_;
  Values values_;
  std::map<std::tuple<Origin::Type, std::string, Route, std::string>, uint32_t> numbers_;
  std::unordered_map<ValueId, std::set<uint32_t>> known_;
};

}  // namespace

std::vector<std::pair<size_t, size_t>> spans_of(const Spans& spans, Value value) {
  std::vector<std::pair<size_t, size_t>> found;
  const std::string_view wanted = value.is_string() || value.is_number() ? value.text() : "";
  const size_t count = wanted.size() > 200 ? 0 : Spans(wanted).size();
  for (size_t first = 0; count > 0 && count <= most_span_words && first + count <= spans.size();
       ++first) {
    const std::string_view text = trim(spans.text(first, count), value.is_number() ? "#" : "");
    if (std::ranges::equal(text, wanted, [](char one, char other) {
          return (is_upper(one) ? one | 32 : one) == (is_upper(other) ? other | 32 : other);
        })) {
      found.emplace_back(first, count);
    }
  }
  return found;
}

Uses::Uses(const Course& course, const Habits& habits) {
  Reader reader(*this, habits, course.values);
  for (const Lesson& lesson : course.lessons) {
    reader.read(lesson);
  }
}

}  // namespace hame::habit
