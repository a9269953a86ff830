// `hame contest init`. The task is built aside, so that a failure leaves nothing.
#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/base/environment.hpp>
#include <hame/base/form.hpp>
#include <hame/base/text.hpp>
#include <hame/base/tree.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "task.hpp"

namespace hame::contest {
namespace {

constexpr const char* launcher_form =
#include "launcher.form.inc"
    ;

class Temporary {
 public:
  explicit Temporary(const fs::path& inside)
      : folder(inside / (".hame-contest-" + random_hex(8))) {
    fs::create_directories(folder);
    fs::permissions(folder, fs::perms::owner_all);
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  const fs::path folder;
};

void expect_free(const fs::path& out) {
  if (fs::exists(out) && !(fs::is_directory(out) && fs::is_empty(out))) {
    throw Error(fmt::format("{} is not empty; name a new folder as --out", out.string()));
  }
}

}  // namespace

void init(const Services& services, const InitRequest& request) {
  fs::path out = request.out.empty() ? "" : (typed_path(request.out) / "").parent_path();
  expect_free(out);
  const Temporary draft(out.empty() ? fs::current_path() : out.parent_path());
  const Temporary scratch(fs::temp_directory_path());
  const fs::path root = draft.folder / "task";
  const Task task = (is_scored(request) ? make_scored : make_leaderboard)(services, request,
                                                                          {root, scratch.folder});
  write_file(root / "brief.md", task.brief);
  write_file(root / "config.yaml",
             fmt::format("campaign:\n  evaluation_minutes: {:.0f}\n", task.evaluation_minutes));
  write_file(root / "build.sh",
             fill_form(launcher_form,
                       {{"hame", shell_word(own_program().native())},
                        {"direction", task.maximize ? "--maximize" : "--minimize"},
                        {"holdout",
                         fs::exists(root / "holdout") ? R"( --holdout "$task/holdout")" : ""}}),
             0777);
  if (out.empty()) {
    out = fs::absolute(fs::exists(task.name) ? task.name + "-task" : task.name);
  }
  expect_free(out);
  fs::rename(root, out);

  if (request.json) {
    ValueTable make;
    print_json(make.object({{"task", make.string(out.native())},
                            {"contest", make.parse(read_file(out / "data/contest.json"))}}));
    return;
  }
  fmt::print("{} is a task for {}; a {} score is better.\n", out.string(), printable(task.name),
             task.maximize ? "higher" : "lower");
  for (const std::string& note : task.notes) {
    fmt::print("  {}\n", printable(note));
  }
  fmt::print("Start a campaign on it, with any flags of `hame build`:\n  {} --output campaign\n",
             shell_word((out.lexically_proximate(fs::current_path()) / "build.sh").native()));
}

}  // namespace hame::contest
