// Logs of OpenAI's chat completions and Responses.
#include <hame/logs/conversations.hpp>

namespace hame {
namespace {

struct OpenAiLog {
  static bool recognises(std::string_view head) {
    const ChatSigns signs(head);
    return signs.is_chat && (signs.has_functions || !signs.has_blocks);
  }

  static void read(const Services& services, const std::string& path, const ImportTarget& target) {
    read_conversations(services, path, target, openai_api());
  }
};

}  // namespace
}  // namespace hame

HAME_IMPORTER(hame::OpenAiLog, "openai", "Logs of OpenAI chat completions and Responses");
