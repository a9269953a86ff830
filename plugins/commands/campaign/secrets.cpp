#include "secrets.hpp"

#include <hame/followup/recorded.hpp>
#include <hame/session/secrets.hpp>
#include <hame/session/stream_log.hpp>

namespace hame::campaign {

Credentials::Credentials(const Services& services, const Launch& launch, const Harness& harness,
                         const Crew& crew)
    : services_(services), harness_(harness) {
  for (const auto& [module, member] : crew) {
    agents_[member.agent.host.name] = &member.agent;
  }
  files_ = dotenv_files_of(launch);
  now();
}

Variables Credentials::now() const {
  const std::lock_guard lock(mutex_);
  for (const auto& [host, agent] : agents_) {
    add_credentials_in_reach(services_, *agent, harness_, files_, known_);
  }
  return known_;
}

std::string Credentials::mask(std::string text) const {
  return without_secrets(std::move(text), now());
}

}  // namespace hame::campaign
