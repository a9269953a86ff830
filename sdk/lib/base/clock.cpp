#include <fmt/chrono.h>

#include <hame/base/clock.hpp>

namespace hame {

std::string utc_text(std::chrono::system_clock::time_point time) {
  using namespace std::chrono;
  const auto past_second = duration_cast<milliseconds>(time - floor<seconds>(time));
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(time), past_second.count());
}

}  // namespace hame
