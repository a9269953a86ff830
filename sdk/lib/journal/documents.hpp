// A campaign's JSON: the journal's lines, and the views of its state.
#pragma once

#include <hame/journal/state.hpp>

namespace hame::campaign {

std::string to_line(const Entry& entry);
Entry from_line(std::string_view line);

std::string launch_json(const State& state);
std::string checkpoint_json(const State& state);
std::string solution_json(const State& state);
std::string trace_json(const State& state, std::string_view condition);

// Its size does not grow with the campaign.
std::string status_json(const State& state, std::string_view condition, double clock);
double clock_in_status(std::string_view json);

struct CampaignInbox {
  std::string campaign;
  std::vector<InboxItem> items;
};

std::string inbox_json(const std::vector<CampaignInbox>& inboxes);

// Nothing unless it is an object with a `key`.
std::optional<Request> read_request(std::string_view json);

}  // namespace hame::campaign
