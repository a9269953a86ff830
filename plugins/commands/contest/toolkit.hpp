// The organisers' programs: the generator, and the scorer or the interactive tester.
#pragma once

#include "problem.hpp"

namespace hame::contest {

class Toolkit {
 public:
  using Words = std::vector<std::string>;

  // Copies the tools to data/tools, and builds them. What may give the private seeds away is left
  // out, and added to the problem's private files.
  Toolkit(const Services& services, Problem& problem, const Site& site);

  // As a session would run the first of them that there is. Empty if there is none.
  Words command(std::initializer_list<const char*> names) const;

  // Writes the names to seeds.txt, and each seed's case to in/NAME.txt.
  void generate(const Seeds& seeds, const Seeds& names, const fs::path& folder) const;

 private:
  void run(const Words& words, const fs::path& directory) const;
  void build(fs::path target) const;  // where they may be built already
  Words command_in(const fs::path& shown, std::initializer_list<const char*> names) const;

  const Services& services_;
  fs::path folder_;
  fs::path scratch_;
};

}  // namespace hame::contest
