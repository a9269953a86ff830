#include "toolkit.hpp"

#include <array>

#include <fmt/format.h>
#include <unistd.h>

#include <hame/base/text.hpp>
#include <hame/base/tree.hpp>
#include <hame/process/spawn.hpp>

namespace hame::contest {
namespace {

constexpr std::array program_names = {"gen", "generator", "vis", "scorer", "score", "tester"};

// Cases that were generated before may be the private ones, and so may a list of seeds.
void copy_tools(const fs::path& from, const fs::path& to, const Problem& problem) {
  fs::create_directories(to);
  for (const auto& entry : fs::directory_iterator(from)) {
    const std::string name = lower(entry.path().filename().native());
    const bool has_cases =
        entry.is_directory() &&
        (contains(std::array{"in", "out", "target"}, name) ||
         fs::exists(entry.path() / "0000.txt") || fs::exists(entry.path() / "brief.md") ||
         fs::exists(entry.path() / ".kapso"));
    const bool has_seeds = (name.find("seed") != std::string::npos && name.ends_with(".txt")) ||
                           name == "data.json" || entry == problem.private_source;
    if (name.starts_with('.') || has_cases || has_seeds) {
      continue;
    }
    if (entry.is_directory() && !entry.is_symlink()) {
      copy_tools(entry, to / entry.path().filename(), problem);
    } else if (entry.is_regular_file()) {
      fs::copy_file(entry, to / entry.path().filename());
    }
  }
}

}  // namespace

Toolkit::Toolkit(const Services& services, const Problem& problem, const Site& site)
    : services_(services), folder_(site.root / "data/tools"), scratch_(site.scratch) {
  copy_tools(problem.tools, folder_, problem);
  build();
}

void Toolkit::run(const Words& words, const fs::path& directory) const {
  const ProgramResult result = run_program({words, current_variables(), directory});
  services_.stop_if_cancelled();
  if (result.exit_code != 0) {
    const std::string said = result.out + result.err;
    throw Error(fmt::format(
        "the contest's tools failed: `{}` exited with {}\n{}",
        replaced(fmt::to_string(fmt::join(words, " ")), folder_.native() + "/", ""),
        result.exit_code, trim(said.substr(said.size() - std::min<size_t>(said.size(), 2000)))));
  }
}

void Toolkit::build() const {
  const fs::path target = scratch_ / "target";
  if (fs::exists(folder_ / "Cargo.toml")) {
    services_.log("Building the tools with cargo.");
    run({"cargo", "build", "--release", "--target-dir", target}, folder_);
  }
  for (const std::string name : program_names) {
    if (fs::is_regular_file(target / "release" / name)) {
      fs::create_directories(folder_ / "bin");
      fs::copy_file(target / "release" / name, folder_ / "bin" / name,
                    fs::copy_options::overwrite_existing);
    } else if (fs::exists(folder_ / (name + ".cpp"))) {
      fs::create_directories(folder_ / "bin");
      run({"g++", "-std=c++20", "-O2", "-o", "bin/" + name, name + ".cpp"}, folder_);
    }
  }
}

Toolkit::Words Toolkit::command_in(const fs::path& shown,
                                   std::initializer_list<const char*> names) const {
  for (const std::string name : names) {
    for (const std::string& file : {"bin/" + name, name}) {
      if (fs::is_regular_file(folder_ / file) && access((folder_ / file).c_str(), X_OK) == 0) {
        return {shown / file};
      }
    }
    if (fs::exists(folder_ / (name + ".py"))) {
      return {"python3", "-B", shown / (name + ".py")};
    }
    if (fs::exists(folder_ / (name + ".sh"))) {
      return {"bash", shown / (name + ".sh")};
    }
  }
  return {};
}

Toolkit::Words Toolkit::command(std::initializer_list<const char*> names) const {
  return command_in("kapso_datasets/tools", names);
}

void Toolkit::generate(const Seeds& seeds, const fs::path& folder) const {
  Words generator = command_in(folder_, {"gen", "generator"});
  if (generator.empty()) {
    throw Error(
        "the tools have no generator: a Cargo project's `gen`, or gen.cpp, gen.py, gen.sh or an "
        "executable gen");
  }
  const std::string list = fmt::format("{}\n", fmt::join(seeds, "\n"));
  const fs::path work = scratch_ / "generating";
  remove_tree(work);
  write_file(work / "seeds.txt", list);
  fs::create_directories(work / "in");
  generator.emplace_back("seeds.txt");
  run(generator, work);
  write_file(folder / "seeds.txt", list);
  fs::create_directories(folder / "in");
  for (size_t index = 0; const std::string& seed : seeds) {
    const std::string name = fmt::format("in/{:04}.txt", index++);
    if (!fs::exists(work / name)) {
      throw Error(
          fmt::format("the generator wrote no {}; `gen seeds.txt` must write in/0000.txt for the "
                      "first seed, and so on",
                      name));
    }
    fs::rename(work / name, folder / "in" / (seed + ".txt"));
  }
}

}  // namespace hame::contest
