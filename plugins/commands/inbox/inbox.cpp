// `hame inbox` and `hame inbox reply`
#include <thread>

#include <fmt/format.h>

#include <hame/base/command_line.hpp>
#include <hame/base/text.hpp>
#include <hame/journal/describe.hpp>
#include <hame/journal/documents.hpp>
#include <hame/journal/reader.hpp>
#include <hame/trace/secrets.hpp>

namespace hame::campaign {
namespace {

constexpr const char* summary = "List and answer what campaigns ask of you";

// With no folder: that of the campaign here, or else those of all the user's campaigns.
std::vector<CampaignInbox> read_inboxes(const Services& services, const std::string& folder) {
  const auto inbox_of = [](const fs::path& root) {
    const CampaignReader reader(root);
    return CampaignInbox{reader.layout().root, reader.state().open_requests()};
  };
  if (!folder.empty() || fs::exists(Layout{"."}.journal())) {
    return {inbox_of(folder.empty() ? "." : folder)};
  }
  std::map<fs::path, CampaignInbox> found;
  std::error_code none;
  for (const auto& link : fs::directory_iterator(campaign_links(services.home()), none)) {
    try {
      if (fs::exists(Layout{link}.journal())) {
        found.emplace(fs::canonical(link), inbox_of(link));
      }
    } catch (const Error& error) {
      services.log(fmt::format("warning: {}", error.what()));
    }
  }
  std::vector<CampaignInbox> inboxes;
  inboxes.reserve(found.size());
  for (auto& [root, inbox] : found) {
    inboxes.push_back(std::move(inbox));
  }
  return inboxes;
}

void list_requests(const std::vector<CampaignInbox>& inboxes, bool json) {
  std::string text;
  for (const CampaignInbox& inbox : inboxes) {
    for (const InboxItem& item : inbox.items) {
      text += (text.empty() ? "" : "\n") + describe(item, inbox.campaign);
    }
  }
  fmt::print("{}", json ? inbox_json(inboxes) : text.empty() ? "No request is open.\n" : text);
}

struct Reply {
  std::string folder;
  std::string id;
  std::string text;
};

Reply read_words(const std::vector<std::string>& words) {
  Reply reply{.text = std::string(trim(words.back()))};
  if (words.size() == 3) {
    reply.folder = words[0];
    reply.id = words[1];
  } else if (words.size() == 2) {
    const bool is_id =
        std::ranges::all_of(words[0], is_digit) && !fs::exists(Layout{words[0]}.journal());
    (is_id ? reply.id : reply.folder) = words[0];
  }
  if (reply.text.empty() ||
      (words.size() == 1 && fs::exists(Layout{reply.text.substr(0, 200)}.journal()))) {
    throw UsageError(
        "the reply has no text; say what you did, as in `hame inbox reply DIR 'done'`");
  }
  if (looks_like_credential("", reply.text)) {
    throw Error(
        "that looks like a credential, and a reply is recorded and sent to the model. Put it "
        "in .env, list its name under the config's sandbox.variables, and reply with that name");
  }
  return reply;
}

std::pair<Layout, int> find_request(const Services& services, const Reply& reply) {
  std::vector<std::pair<Layout, int>> matches;
  for (const CampaignInbox& inbox : read_inboxes(services, reply.folder)) {
    for (const InboxItem& item : inbox.items) {
      if (reply.id.empty() || reply.id == std::to_string(item.id)) {
        matches.emplace_back(Layout{inbox.campaign}, item.id);
      }
    }
  }
  if (matches.size() > 1) {
    throw UsageError("several requests are open; `hame inbox` shows how to reply to each");
  }
  if (matches.empty()) {
    throw Error(fmt::format("no request {}is open; `hame inbox` lists those that are",
                            reply.id.empty() ? "" : printable(reply.id) + " "));
  }
  return matches.front();
}

void send_reply(const Services& services, const Reply& reply,
                std::vector<std::string> build_flags) {
  const auto [layout, id] = find_request(services, reply);
  const fs::path file = layout.reply(id);
  fs::create_directories(file.parent_path());
  replace_file(file, reply.text, 0666);
  // An engine that is running takes it, unless it is just leaving.
  while (fs::exists(file) && layout.has_engine()) {
    services.stop_if_cancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (fs::exists(file)) {
    build_flags.insert(build_flags.begin(), {"build", "--resume", "--output", layout.root});
    services.run_verb(build_flags);
  } else {
    fmt::print("{}\n", contains(build_flags, "--json") ? R"({"state": "running"})"
                                                       : "The running campaign has your reply.");
  }
}

struct InboxCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame inbox");
    std::string folder;
    bool json = false;
    bool detach = false;
    app.add_option("DIR", folder, "The campaign; by default the one here, or else all of yours");
    add_json_flag(app, json);
    CLI::App& reply = *app.add_subcommand("reply", "Answer a request, and go on with its session");
    // Not a list to CLI11, which would take [a,b] apart.
    std::array<std::optional<std::string>, 3> given;
    for (size_t i = 0; const char* name : {"DIR", "ID", "TEXT"}) {
      reply.add_option(name, given.at(i),
                       i == 2 ? "The reply" : "Needed only if several requests are open");
      ++i;
    }
    reply.add_flag("--detach", detach, "Let the campaign go on in the background");
    add_json_flag(reply, json);
    app.callback([&] {
      if (!reply.parsed()) {
        list_requests(read_inboxes(services, folder), json);
        return;
      }
      std::vector<std::string> words;
      for (const auto& word : given) {
        if (word || words.empty()) {
          words.push_back(word.value_or(""));
        }
      }
      std::vector<std::string> flags;
      for (const auto& [flag, is_set] : {std::pair{"--json", json}, {"--detach", detach}}) {
        if (is_set) {
          flags.emplace_back(flag);
        }
      }
      send_reply(services, read_words(words), flags);
    });
    run_command_line(app, arguments);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::campaign

HAME_COMMAND(hame::campaign::InboxCommand, "inbox", hame::campaign::summary);
