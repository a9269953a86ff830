// The organisers' programs: the generator, and the scorer or the interactive tester.
#pragma once

#include "problem.hpp"

namespace hame::contest {

class Toolkit {
 public:
  using Words = std::vector<std::string>;

  // Copies the tools to data/tools, without any cases or private seeds, and builds them there.
  Toolkit(const Services& services, const Problem& problem, const Site& site);

  // As a session would run the first of them that there is. Empty if there is none.
  Words command(std::initializer_list<const char*> names) const;

  // Writes seeds.txt, and in/SEED.txt for each.
  void generate(const Seeds& seeds, const fs::path& folder) const;

 private:
  void run(const Words& words, const fs::path& directory) const;
  void build() const;
  Words command_in(const fs::path& shown, std::initializer_list<const char*> names) const;

  const Services& services_;
  fs::path folder_;
  fs::path scratch_;
};

}  // namespace hame::contest
