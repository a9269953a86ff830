// A task for a Kaggle contest.
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include <hame/base/form.hpp>
#include <hame/base/text.hpp>

#include "kaggle.hpp"
#include "task.hpp"

namespace hame::contest {
namespace {

constexpr const char* leaderboard_brief_form =
#include "leaderboard_brief.md.inc"
    ;
constexpr const char* procedure_form =
#include "procedure.md.inc"
    ;
constexpr const char* kernel_text =
#include "procedure_kernel.md.inc"
    ;

// The surer ways to name a contest come first.
std::string find_slug(const std::string& text) {
  if (is_slug(trim(text))) {
    return std::string(trim(text));
  }
  for (const char* pattern :
       {R"((?i)kaggle\.com/(?:competitions|c)/([\w-]+))",
        R"(kaggle +(?:competitions|c) +\w+ +(?:-c +|--competition[ =])?(\w[\w-]*))",
        R"((?i)\bcompetition(?: slug)?(?::\s*["'`*]*|\s+["'`*]+)(\w[\w-]*))",
        R"((?i)\bcompetition\s+(\w+(?:-\w+)+))",
        R"((?i)\bthe kaggle competition\s+(\w+)\s*(?:[.,;]|$))"}) {
    const RE2 expression(pattern);
    std::set<std::string> slugs;
    re2::StringPiece rest = text;
    for (std::string slug; RE2::FindAndConsume(&rest, expression, &slug);) {
      slugs.insert(lower(slug));
    }
    if (slugs.size() > 1) {
      throw Error(
          fmt::format("that names several contests ({}); leave only one", fmt::join(slugs, ", ")));
    }
    if (!slugs.empty()) {
      return *slugs.begin();
    }
  }
  throw Error(
      fmt::format("`{:.80}` is no folder or .zip here, and names no Kaggle contest; give a "
                  "contest's tools, or its address",
                  printable(text)));
}

bool takes_kernels(const std::vector<Page>& pages) {
  return std::ranges::any_of(pages, [](const Page& page) {
    return slug(lower(page.name)) == "code_requirements" ||
           lower(page.content).contains("this is a code competition");
  });
}

void pin_pages(const std::vector<Page>& pages, const std::string& prompt, const fs::path& data) {
  std::string rules;
  std::string statement = prompt.empty() ? "" : "# The starter prompt\n\n" + prompt + "\n\n";
  for (const Page& page : pages) {
    if (lower(page.name) == "rules") {
      rules = page.content;
    } else {
      statement += fmt::format("# {}\n\n{}\n\n", page.name, page.content);
    }
  }
  if (trim(rules).empty() && prompt.empty()) {
    throw Error(
        "the site gave no rules to pin; save them with the contest's address in a file, and name "
        "that file");
  }
  write_file(data / "RULES.md", prompt.empty() || rules.empty()
                                    ? rules + prompt
                                    : rules + "\n\n# The starter prompt\n\n" + prompt);
  write_file(data / "statement.md", statement);
}

}  // namespace

Task make_leaderboard(const Services& services, const InitRequest& request, const Site& site) {
  std::error_code too_long;
  const std::string given(without_bom(fs::is_regular_file(request.source, too_long)
                                          ? read_file(request.source, size_t{1} << 20)
                                          : request.source));
  const std::string name = find_slug(given);
  const Kaggle kaggle(services, name);
  const std::vector<Page> pages = kaggle.pages();
  const auto maximize = request.maximize ? request.maximize : kaggle.ranks_higher_first();
  if (!maximize) {
    throw Error(
        "the leaderboard does not show which way is better; pass --maximize or --minimize");
  }
  const Board board{name, *maximize, request.quota ? *request.quota : kaggle.daily_limit(),
                    request.code.value_or(takes_kernels(pages))};
  if (board.daily_quota < 1) {
    throw Error(
        "the site allows you no submission; accept the contest's rules there, or pass --quota");
  }
  const fs::path data = site.root / "data";
  pin_pages(pages, split(given, " \t\r\n").size() > 1 ? given : "", data);
  services.log("Downloading the data.");
  kaggle.download(data / "data");

  const std::string entry = board.code_competition ? "kernel" : "submission.csv";
  const Blanks blanks{{"slug", name},
                      {"entry", entry},
                      {"quota", std::to_string(board.daily_quota)},
                      {"direction", board.maximize ? "higher" : "lower"},
                      {"harness", harness_name},
                      {"kernel", board.code_competition ? kernel_text : ""}};
  write_file(data / descriptor_name, board_json(board));
  write_file(data / "SUBMISSION.md", fill_form(procedure_form, blanks));
  write_file(site.root / "evaluation/evaluate.sh",
             fmt::format("exec hame contest score {}\n", entry));
  // The site can take hours over a score, and the ticket is spent by then.
  return {name,
          board.maximize,
          fill_form(leaderboard_brief_form, blanks),
          24 * 60,
          {fmt::format("It takes {}, {} a day.", board.code_competition ? "kernels" : "files",
                       board.daily_quota),
           "A campaign's sessions submit under your Kaggle login. Read data/RULES.md first."}};
}

}  // namespace hame::contest
