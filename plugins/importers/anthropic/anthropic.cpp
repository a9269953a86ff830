// Logs of Anthropic's Messages API.
#include <hame/logs/conversations.hpp>

namespace hame {
namespace {

struct AnthropicLog {
  static bool recognises(std::string_view head) {
    const ChatSigns signs(head);
    return signs.is_chat && (signs.has_blocks || !signs.has_functions);
  }

  static void read(const Services& services, const std::string& path, const ImportTarget& target) {
    read_conversations(services, path, target, anthropic_api());
  }
};

}  // namespace
}  // namespace hame

HAME_IMPORTER(hame::AnthropicLog, "anthropic", "Logs of Anthropic messages");
