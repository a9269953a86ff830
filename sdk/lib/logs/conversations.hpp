// Logs of a model's API, in the shapes that proxies and clients write.
#pragma once

#include <hame/importer.hpp>
#include <hame/value.hpp>

namespace hame {

// One thing in a conversation, in any API's terms.
struct ChatItem {
  enum class Type { user, assistant, call, result, failure, unknown };

  Type type;
  Value value;  // the text, the arguments or the result
  std::string_view id;
  std::string_view tool;
};

using ChatItems = std::vector<ChatItem>;

struct ChatApi {
  // One entry of a request's `messages` or `input`.
  void (*read_message)(Value message, ChatItems& items);

  // A response's body, or the array of its events if it was streamed. Returns the response's id.
  std::string (*read_response)(Value response, ChatItems& items);
};

// Chat completions and Responses.
ChatApi openai_api();
ChatApi anthropic_api();

class EpisodeEvents;

// `is_replying` says whether the item before was the model's, and is kept up to date.
void add_item(EpisodeEvents& events, const ChatItem& item, bool& is_replying);

void read_conversations(const Services& services, const std::string& path,
                        const ImportTarget& target, const ChatApi& api);

// Which API a log's first records are of. Plain talk, with no tools, looks like both.
struct ChatSigns {
  explicit ChatSigns(std::string_view head);

  bool is_chat = false;
  bool has_blocks = false;     // tool_use, tool_result and their kin
  bool has_functions = false;  // tool_calls, function_call and theirs
};

}  // namespace hame
