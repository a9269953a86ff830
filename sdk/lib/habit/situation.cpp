#include <ranges>

#include <hame/habit/situation.hpp>
#include <hame/trace/shapes.hpp>

namespace hame::habit {
namespace {

constexpr size_t longest_label = 24;

// Pairs of words, since a report says `Roaming: off`, and each word alone stands in all of them.
void add_phrases(Signs& signs, std::string_view lead, const Leaf& leaf) {
  constexpr size_t longest = 600;
  std::string before;
  for_each_word(leaf.value.text().substr(0, longest), [&](std::string_view written) {
    std::string word = is_identifying(written) ? "" : lower(written);
    signs.add_if(!word.empty(), {lead, leaf.route, " has \"", word, "\""});
    signs.add_if(!word.empty() && !before.empty(),
                 {lead, leaf.route, " has \"", before, " ", word, "\""});
    before = std::move(word);
  });
}

}  // namespace

void add_words(Signs& signs, std::string_view lead, std::string_view text) {
  constexpr size_t most = 120;
  size_t count = 0;
  const auto is_letter = [](char c) { return !is_upper(c); };
  const auto marks_id = [](char c) { return c == '@' || c == '_' || is_digit(c); };
  for (const std::string_view token : split(text, " \n")) {
    // Not the parts of an address or an id.
    if (count < most && std::ranges::none_of(token, marks_id)) {
      for_each_word(token, [&](std::string_view word) {
        if (word.size() > 2 && word.size() <= longest_label &&
            std::ranges::all_of(word, is_letter)) {
          signs.add({lead, " \"", word, "\""});
          ++count;
        }
      });
    }
  }
}

void add_contents(Signs& signs, std::string_view lead, Value record, Depth depth,
                  const Conversation& conversation) {
  for (const Leaf& leaf : conversation.leaves_of(record)) {
    const Value value = leaf.value;
    const std::string_view text = value.text();
    if (leaf.is_in_row && depth == Depth::fields) {
      continue;
    }
    if (value.is_container()) {
      signs.add({lead, leaf.route, " count"}, static_cast<double>(value.size()));
    } else if (value.is_number()) {
      if (!lower(leaf.route).ends_with("id")) {
        signs.add({lead, leaf.route}, value.number());
      }
    } else if (leaf.route.empty() && text.contains(' ')) {
      add_phrases(signs, lead, leaf);
    } else if (text.size() <= longest_label && !is_identifying(text) &&
               (is_plain(text) || (!text.contains(' ') && !lower(leaf.route).contains("name")))) {
      signs.add({lead, leaf.route, " is \"", text, "\""});
    } else if (text.size() > longest_label && text.contains(' ') && !leaf.is_in_row) {
      add_words(signs, std::string(lead) + leaf.route + " has", text);
    }
    if (const double share = conversation.heard().mention_of(value); share > 0) {
      signs.add({lead, leaf.route, " mentioned"}, share);
    }
    // As when a scan finds the row whose field is what an earlier call asked for.
    if (const auto& users = conversation.calls_with(value); !users.empty()) {
      signs.add({lead, leaf.route, " was passed to ", conversation.calls()[users.front()].tool});
    }
  }
}

Signs describe_situation(const Conversation& conversation, Lexicon* lexicon) {
  constexpr size_t most_results = 4;
  Signs signs(lexicon);
  const auto& calls = conversation.calls();
  const auto& messages = conversation.user_messages();
  signs.add({"user turns"}, static_cast<double>(messages.size()));
  signs.add({"calls"}, static_cast<double>(calls.size()));
  signs.add({"writes"}, static_cast<double>(conversation.writes()));
  signs.add_if(conversation.user_spoke_last(), {"the user spoke last"});
  if (!calls.empty()) {
    signs.add({"last call: ", calls.back().tool});
    signs.add_if(calls.back().has_failed, {"the last call failed"});
  }
  std::map<std::string_view, size_t> counts;
  size_t described = 0;
  size_t since_write = 0;
  for (size_t at = calls.size(); at-- > 0;) {
    const Called& call = calls[at];
    const bool is_write = call.writes > (at == 0 ? 0 : calls[at - 1].writes);
    const bool is_latest_of_tool = counts[call.tool]++ == 0;
    if (call.writes < conversation.writes()) {
      continue;
    }
    since_write += is_write ? 0 : 1;
    signs.add_if(is_write, {"last write: ", call.tool});
    signs.add_if(!is_write && is_latest_of_tool, {"since the last write: ", call.tool});
    if (is_latest_of_tool && described++ < most_results) {
      add_contents(signs, std::string(call.tool) + " gave ", call.result, Depth::rows_too,
                   conversation);
    }
    // Reports that several tools share, such as a status line.
    if (at + 1 == calls.size() && call.result.is_string()) {
      add_contents(signs, "the last result", call.result, Depth::fields, conversation);
    }
  }
  signs.add({"reads since the last write"}, static_cast<double>(since_write));
  for (const auto& [tool, count] : counts) {
    signs.add({"calls of ", tool}, static_cast<double>(count));
  }
  for (const std::string_view message : conversation.remembered_messages() | std::views::take(3)) {
    add_words(signs, "the user began with", message);
  }
  add_words(signs, "the user last said", messages.empty() ? "" : messages.back());
  return signs;
}

}  // namespace hame::habit
