#include "brief.hpp"
#include "fuzz.hpp"

void hame::fuzzing::fuzz(std::string_view input) {
  const std::string path = as_file(input);
  try {
    campaign::direction_of(campaign::read_brief(path).brief);
  } catch (const Error& refusal) {
    require(std::string_view(refusal.what()).contains(path), "a refusal names the file");
  }
}
