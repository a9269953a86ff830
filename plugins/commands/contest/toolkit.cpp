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

// Such as a case that is named after its seed, or a list of them under any name.
bool gives_seeds_away(const fs::path& file, const std::set<std::string, std::less<>>& seeds) {
  const std::string text = read_file(file, size_t{4} << 20);
  const auto words = split(text, " \t\r\n,[]");
  const auto found =
      std::ranges::count_if(words, [&](std::string_view word) { return seeds.contains(word); });
  return seeds.contains(file.stem().native()) || 2 * static_cast<size_t>(found) > words.size();
}

class Copier {
 public:
  explicit Copier(Problem& problem)
      : problem_(problem), seeds_(problem.private_seeds.begin(), problem.private_seeds.end()) {}

  void copy(const fs::path& from, const fs::path& to) const {
    fs::create_directories(to);
    for (const auto& entry : fs::directory_iterator(from)) {
      const fs::path& path = entry;
      const std::string name = lower(path.filename().native());
      if (name.starts_with('.') || problem_.private_files.contains(path) ||
          (entry.is_directory() &&
           (entry.is_symlink() || name == "target" || name == "out" ||
            fs::exists(path / "brief.md") || fs::exists(path / ".kapso")))) {
        continue;
      }
      // Cases that were generated before may be the private ones.
      if (entry.is_directory() ? name == "in" || fs::exists(path / "0000.txt")
                               : entry.is_regular_file() && gives_seeds_away(path, seeds_)) {
        problem_.private_files.insert(path);
      } else if (entry.is_directory()) {
        copy(path, to / path.filename());
      } else if (entry.is_regular_file() && name != "seeds.txt") {
        fs::copy_file(path, to / path.filename());
      }
    }
  }

 private:
  Problem& problem_;
  std::set<std::string, std::less<>> seeds_;
};

}  // namespace

Toolkit::Toolkit(const Services& services, Problem& problem, const Site& site)
    : services_(services), folder_(site.root / "data/tools"), scratch_(site.scratch) {
  Copier(problem).copy(problem.tools, folder_);
  build(problem.tools / "target");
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

void Toolkit::build(fs::path target) const {
  if (fs::exists(folder_ / "Cargo.toml") && (find_program("cargo") || !fs::exists(target))) {
    services_.log("Building the tools with cargo.");
    // Away from any Cargo workspace of the user's.
    fs::copy(folder_, scratch_ / "cargo", fs::copy_options::recursive);
    target = scratch_ / "target";
    run({"cargo", "build", "--release", "--target-dir", target}, scratch_ / "cargo");
  }
  for (const std::string name : program_names) {
    if (fs::is_regular_file(target / "release" / name)) {
      fs::create_directories(folder_ / "bin");
      fs::copy_file(target / "release" / name, folder_ / "bin" / name,
                    fs::copy_options::overwrite_existing);
    } else if (fs::exists(folder_ / (name + ".cpp"))) {
      fs::create_directories(folder_ / "bin");
      run({"g++", "-std=c++23", "-O2", "-o", "bin/" + name, name + ".cpp"}, folder_);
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

void Toolkit::generate(const Seeds& seeds, const Seeds& names, const fs::path& folder) const {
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
  write_file(folder / "seeds.txt", fmt::format("{}\n", fmt::join(names, "\n")));
  fs::create_directories(folder / "in");
  for (size_t index = 0; const std::string& seed : names) {
    const std::string name = fmt::format("in/{:04}.txt", index++);
    if (!fs::exists(work / name)) {
      throw Error(
          fmt::format("the generator wrote no {}; `gen seeds.txt` must write in/0000.txt for the "
                      "first seed, and so on",
                      name));
    }
    fs::copy_file(work / name, folder / "in" / (seed + ".txt"));
  }
}

}  // namespace hame::contest
