#include <hame/habit/conversation.hpp>
#include <hame/habit/spans.hpp>

namespace hame::habit {
namespace {

constexpr size_t first_messages = 2;
constexpr size_t latest_messages = 8;

// Of a pasted document, the start is enough. It ends with a whole word, so no id is cut short.
std::string_view start_of(std::string_view text) {
  constexpr size_t longest = 3000;
  return text.size() <= longest ? text
                                : text.substr(0, text.substr(0, longest).find_last_of(" \n") + 1);
}

const Heard& hear(std::optional<Heard>& heard, const std::vector<std::string_view>& texts) {
  heard.emplace();
  for (const std::string_view text : texts) {
    heard->add(text);
  }
  return *heard;
}

}  // namespace

void Conversation::add_message(bool from_user, std::string_view text) {
  if (trim(text).empty()) {
    return;
  }
  user_spoke_last_ = from_user;
  if (from_user) {
    user_messages_.push_back(start_of(text));
    heard_.reset();
    just_heard_.reset();
  } else {
    agent_message_ = start_of(text);
    said_by_agent_.reset();
  }
}

void Conversation::add_call(std::string_view tool, Value arguments, Value result,
                            bool has_failed) {
  constexpr size_t most_arguments = 32;
  user_spoke_last_ = false;
  writes_ += habits_.is_read(tool) ? 0 : 1;
  result = result.decoded();
  has_failed = has_failed || looks_failed(result);
  const bool is_empty =
      result.is_null() || result.text() == "false" || result.text().size() + result.size() == 0;
  if (!has_failed && !is_empty) {
    succeeded_.insert(tool);
  }
  latest_calls_[{tool, arguments.identity()}] = calls_.size();
  for_each_content(arguments, most_arguments, [&](const Route& route, Value value) {
    if (!route.empty()) {
      calls_with_[value.identity()].push_back(calls_.size());
    }
  });
  calls_.push_back({tool, arguments, result, has_failed, user_messages_.size(), writes_});
}

const Called* Conversation::find_call(std::string_view tool, Value arguments) const {
  const auto found = latest_calls_.find({tool, arguments.identity()});
  return found == latest_calls_.end() ? nullptr : &calls_[found->second];
}

const std::vector<size_t>& Conversation::calls_with(Value value) const {
  static const std::vector<size_t> none;
  const auto found = calls_with_.find(value.identity());
  return found == calls_with_.end() ? none : found->second;
}

std::vector<std::string_view> Conversation::remembered_messages() const {
  std::vector<std::string_view> kept = user_messages_;
  if (kept.size() > first_messages + latest_messages) {
    kept.erase(kept.begin() + first_messages, kept.end() - latest_messages);
  }
  return kept;
}

const Heard& Conversation::heard() const {
  return heard_ ? *heard_ : hear(heard_, remembered_messages());
}

const Heard& Conversation::just_heard() const {
  return just_heard_ ? *just_heard_
                     : hear(just_heard_, {user_messages_.empty() ? "" : user_messages_.back()});
}

const Heard& Conversation::said_by_agent() const {
  return said_by_agent_ ? *said_by_agent_ : hear(said_by_agent_, {agent_message_});
}

const std::vector<Leaf>& Conversation::leaves_of(Value container) const {
  constexpr size_t most = 120;
  const auto [entry, is_new] = leaves_.try_emplace(container.id());
  std::vector<Leaf>& leaves = entry->second;
  if (is_new && container) {
    for_each_content(container, most, [&](const Route& route, Value value) {
      if (!value.is_container() || is_collection(value) || value.size() == 0) {
        leaves.push_back(
            {to_string(route), value, contains(route, each_item) || contains(route, each_key)});
      }
    });
  }
  return leaves;
}

const std::vector<Found>& Conversation::found_by(const Origin& origin) const {
  auto& [next, found] = searches_[&origin];
  if (origin.type == Origin::Type::constant) {
    found.assign(1, {values_.parse(origin.json)});
  } else if (origin.type == Origin::Type::user_text) {
    const size_t oldest = user_messages_.size() - std::min(user_messages_.size(), latest_messages);
    std::erase_if(found, [&](const Found& one) { return one.source < oldest; });
    for (next = std::max(next, oldest); next < user_messages_.size(); ++next) {
      find_in_text(Spans(user_messages_[next]), origin, next, values_, found);
    }
  } else {
    for (; next < calls_.size(); ++next) {
      const Called& call = calls_[next];
      if (call.tool != origin.tool || call.has_failed) {
        continue;
      }
      if (origin.type != Origin::Type::result_text) {
        collect(origin.type == Origin::Type::result ? call.result : call.arguments, origin.route,
                next, found);
        continue;
      }
      for (const std::string_view text : texts_in(call.result)) {
        find_in_text(Spans(text), origin, next, values_, found);
      }
    }
  }
  return found;
}

}  // namespace hame::habit
