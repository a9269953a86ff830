#include "problem.hpp"

#include <cmath>
#include <random>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include <hame/archive/zip.hpp>
#include <hame/base/file.hpp>
#include <hame/base/text.hpp>

#include "typed_json.hpp"

namespace hame::contest {
namespace {

constexpr size_t largest_archive = size_t{2} << 30;
constexpr size_t largest_text = size_t{16} << 20;
constexpr size_t most_seeds = 100'000;

bool is_zip(const fs::path& path) {
  return lower(path.extension().native()) == ".zip";
}

// The folder that the archive's content is in.
fs::path unpack(const fs::path& archive, const fs::path& into) {
  const std::string packed = read_whole(archive, largest_archive);
  try {
    for (const auto& [name, bytes] : unzip(packed, {largest_archive, 1'000'000})) {
      if (!name.starts_with("__MACOSX/")) {
        write_file(into / name, bytes,
                   bytes.starts_with("#!") || bytes.starts_with("\177ELF") ? 0777 : 0666);
      }
    }
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", archive.string(), error.what()));
  }
  fs::create_directories(into);
  const std::vector<fs::path> top(fs::directory_iterator(into), {});
  return top.size() == 1 && fs::is_directory(top.front()) ? top.front() : into;
}

// In any letter case. "" if there is none.
fs::path find_file(const std::vector<fs::path>& folders,
                   std::initializer_list<const char*> names) {
  for (const char* name : names) {
    for (const fs::path& folder : folders) {
      for (const auto& entry : fs::directory_iterator(folder)) {
        if (lower(entry.path().filename().native()) == name && entry.is_regular_file()) {
          return entry;
        }
      }
    }
  }
  return {};
}

class SeedList {
 public:
  explicit SeedList(std::string file) : file_(std::move(file)) {}

  void add(std::string_view seed, size_t line) {
    if (seed.empty() || seed.size() > 20 || !std::ranges::all_of(seed, is_digit)) {
      throw Error(fmt::format("{}:{}: `{:.40}` is no seed; give one whole number a line, as UTF-8",
                              file_, line, printable(as_utf8(seed))));
    }
    seed.remove_prefix(std::min(seed.find_first_not_of('0'), seed.size() - 1));
    if (known_.emplace(seed).second) {
      seeds_.emplace_back(seed);
    }
    if (seeds_.size() > most_seeds) {
      throw Error(fmt::format("{} has over {} seeds; give fewer", file_, most_seeds));
    }
  }

  Seeds finish() const {
    if (seeds_.empty()) {
      throw Error(file_ + " has no seed; give one whole number a line");
    }
    return seeds_;
  }

 private:
  std::string file_;
  std::set<std::string> known_;
  Seeds seeds_;
};

Seeds read_seeds(const fs::path& file) {
  SeedList seeds(file);
  const std::string text = read_whole(file, largest_text);
  for (size_t number = 0; const std::string_view line : lines_of(without_bom(text))) {
    if (++number; !trim(line).empty() && !trim(line).starts_with('#')) {
      seeds.add(trim(line), number);
    }
  }
  return seeds.finish();
}

// ALE-Bench's description of a problem.
void read_ale_data(const fs::path& path, Problem& problem) {
  const TypedJson data(path, read_whole(path, largest_text));
  for (const auto& [key, into] : {std::pair{"seeds.public", &problem.public_seeds},
                                  {"seeds.private", &problem.private_seeds}}) {
    SeedList seeds(path);
    for (const Element& seed : data.at(key).children) {
      seeds.add(seed.text, static_cast<size_t>(seed.line));
    }
    *into = seeds.finish();
  }
  problem.private_files.insert(path);
  problem.maximize = data.is_first_of("metadata.score_type", "maximize", "minimize");
  problem.is_batch = data.is_first_of("metadata.problem_type", "batch", "reactive");
  problem.seconds = data.number("constraints.time_limit");
  problem.memory_mb = std::ceil(data.number("constraints.memory_limit") / (1 << 20));
}

// Such as "Time Limit: 2 sec / Memory Limit: 1024 MiB".
std::optional<double> limit_in(const std::string& statement, const char* what, const char* unit,
                               double factor = 1) {
  std::string digits;
  const RE2 pattern(fmt::format(
      R"((?i){} limit\W{{1,12}}(\d+(?:,\d{{3}})*(?:\.\d+)?)[\s\pZ]*(?:{})\b)", what, unit));
  const double limit =
      RE2::PartialMatch(statement, pattern, &digits) ? std::stod(replaced(digits, ",", "")) : 0;
  return limit > 0 ? std::optional(limit * factor) : std::nullopt;
}

void settle_limits(const InitRequest& request, Problem& problem) {
  const std::string statement = read_whole(problem.statement, largest_text);
  const auto settle = [](auto& known, auto flag, decltype(flag) stated) {
    known = flag ? flag : known ? known : stated;
  };
  settle(problem.maximize, request.maximize, std::nullopt);
  settle(problem.seconds, request.seconds, limit_in(statement, "time", "s|secs?|seconds?"));
  settle(problem.memory_mb, request.memory_mb,
         limit_in(statement, "memory", "Mi?B|me[gb][ai]bytes?"));
  settle(problem.seconds, request.seconds, limit_in(statement, "time", "ms|milliseconds?", 0.001));
  settle(problem.memory_mb, request.memory_mb,
         limit_in(statement, "memory", "Gi?B|gi[gb][ai]bytes?", 1024));
  if (!problem.memory_mb) {
    problem.memory_mb = 1024;
    problem.notes.emplace_back(
        "No memory limit was found in the statement; --memory-mb sets another.");
  }
  std::vector<const char*> needed;
  if (!problem.maximize) {
    needed.push_back("--maximize or --minimize");
  }
  if (!problem.seconds) {
    needed.push_back("--seconds with a case's time limit");
  }
  if (!needed.empty()) {
    throw Error(fmt::format("pass {}, as {} has it", fmt::join(needed, ", and "),
                            problem.statement.filename().string()));
  }
}

void settle_private_seeds(Problem& problem) {
  std::set<std::string> taken(problem.public_seeds.begin(), problem.public_seeds.end());
  if (problem.private_seeds.empty()) {
    for (std::random_device random; problem.private_seeds.size() < problem.public_seeds.size();) {
      // 31 bits, which every language's generator takes.
      if (const auto [seed, is_new] = taken.insert(std::to_string(random() >> 1)); is_new) {
        problem.private_seeds.push_back(*seed);
      }
    }
    problem.notes.emplace_back("There were no private seeds, so they are drawn at random.");
    return;
  }
  if (const size_t shared = std::erase_if(
          problem.private_seeds, [&](const std::string& seed) { return taken.contains(seed); })) {
    problem.notes.push_back(fmt::format("The holdout leaves out {} that the public list has too.",
                                        counted(shared, "seed")));
  }
  if (problem.private_seeds.empty()) {
    throw Error("every private seed is public too; pass --private-seeds with others");
  }
}

fs::path choose_source(const InitRequest& request) {
  if (!fs::exists(request.source)) {
    throw Error(fmt::format("there is no folder or .zip {}", request.source));
  }
  fs::path given = fs::canonical(request.source);
  if (request.problem.empty()) {
    return given;
  }
  for (const fs::path& path : {given / request.problem, given / (request.problem + ".zip")}) {
    if (fs::exists(path)) {
      return path;
    }
  }
  throw Error(fmt::format("{0} has neither {1} nor {1}.zip; name the folder with ALE-Bench's data",
                          request.source, request.problem));
}

}  // namespace

bool is_scored(const InitRequest& request) {
  std::error_code too_long;
  return fs::is_directory(request.source, too_long) || is_zip(request.source) ||
         !request.problem.empty() || !request.seeds.empty() || !request.statement.empty() ||
         !request.private_seeds.empty() || request.seconds || request.batch;
}

Problem read_problem(const InitRequest& request, const fs::path& scratch) {
  const fs::path source = choose_source(request);
  const bool is_packed = !fs::is_directory(source);
  const fs::path folder = is_packed ? unpack(source, scratch / "unpacked") : source;
  Problem problem{.name = source.stem() == "tools" ? source.parent_path().filename()
                          : is_packed              ? source.stem()
                                                   : source.filename(),
                  .tools = fs::is_directory(folder / "tools") ? folder / "tools" : folder};
  // A statement is often saved beside the tools.
  std::vector<fs::path> places{folder, problem.tools};
  if (source.stem() == "tools") {
    places.push_back(source.parent_path());
  }
  const auto file_for = [&](const std::string& flag, std::initializer_list<const char*> names) {
    return flag.empty() ? find_file(places, names) : fs::canonical(flag);
  };
  if (fs::exists(folder / "data.json")) {
    read_ale_data(folder / "data.json", problem);
  }
  problem.is_batch |= request.batch;
  problem.statement = file_for(request.statement, {"statement.md", "statement_en.md", "problem.md",
                                                   "statement.txt", "statement.html"});
  if (problem.statement.empty()) {
    throw Error(fmt::format(
        "{} has no statement.md; pass --statement FILE, or for ALE-Bench's data --problem ID",
        request.source));
  }
  if (problem.public_seeds.empty() || !request.seeds.empty()) {
    const fs::path file = file_for(request.seeds, {"seeds.txt", "public_seeds.txt"});
    if (file.empty()) {
      throw Error(fmt::format("{} has no seeds.txt; pass --seeds FILE", request.source));
    }
    problem.public_seeds = read_seeds(file);
  }
  if (const fs::path file =
          file_for(request.private_seeds, {"private_seeds.txt", "seeds_private.txt"});
      !file.empty()) {
    problem.private_seeds = read_seeds(file);
    problem.private_files.insert(file);
  }
  // It may have been unpacked beside its archive.
  for (const fs::path& twin :
       {source.parent_path() / (problem.name + ".zip"),
        source.parent_path() / problem.name / "data.json", is_packed ? source : ""}) {
    if (fs::exists(twin)) {
      problem.private_files.insert(twin);
    }
  }
  settle_private_seeds(problem);
  settle_limits(request, problem);
  return problem;
}

}  // namespace hame::contest
