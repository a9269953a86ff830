// What the target `local` does: a process that keeps a deployment's `serve` running, confined.
#pragma once

#include <hame/journal/reader.hpp>
#include <hame/services.hpp>

#include "record.hpp"

namespace hame::deploy {

// `verb` is one of a deploy.sh's. Returns its exit code.
int supervise(const Services& services, const campaign::CampaignReader& campaign,
              const Deployment& deployment, const std::string& verb);

// The campaign's folders that a solution may read, to which its copy has links.
std::vector<fs::path> shared_folders(const campaign::Layout& layout);

}  // namespace hame::deploy
