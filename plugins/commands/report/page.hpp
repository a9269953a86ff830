// A campaign as one HTML page, with no script and nothing to fetch.
#pragma once

#include <hame/journal/reader.hpp>

namespace hame::campaign {

std::string write_page(const CampaignReader& reader);

}  // namespace hame::campaign
