#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/fetch.hpp>
#include <hame/process/git_program.hpp>

namespace hame {
namespace {

class Git {
 public:
  Git(const GitReference& reference, const fs::path& repository)
      : reference_(reference), repository_(repository) {}

  std::string expect(const ProgramResult& result, std::string_view fix) const {
    if (result.exit_code != 0) {
      const auto said = split(result.err, "\n");
      const std::string cause =
          said.empty() ? "git failed" : replaced(said.front(), reference_.url, "it");
      throw Error(
          fmt::format("cannot fetch {}: {}; {}", reference_.text(), printable(cause), fix));
    }
    return std::string(trim(result.out));
  }

  std::string run(const std::vector<std::string>& words, std::string_view fix) const {
    return expect(run_git(repository_, words), fix);
  }

  ProgramResult fetch(const std::vector<std::string>& words) const {
    return fetch_with_git(repository_, reference_.text(), words);
  }

  // A small pack can spell a huge tree.
  void expect_modest(const std::string& commit) const {
    constexpr size_t most_entries = 100'000;
    constexpr uint64_t most_bytes = uint64_t{4} << 30;
    constexpr size_t size_field = 3;
    const ProgramResult listed = list_tree(repository_, commit);
    const auto entries = lines_of(listed.out);
    uint64_t bytes = 0;
    for (const std::string_view entry : entries) {
      const auto fields = split(entry, " \t");
      bytes += fields.size() > size_field
                   ? std::strtoull(std::string(fields[size_field]).c_str(), nullptr, 10)
                   : 0;
    }
    if (listed.out.size() == ProgramResult::most_output || entries.size() > most_entries ||
        bytes > most_bytes) {
      throw Error(
          fmt::format("cannot fetch {}: it has over 100,000 files or 4 GiB; clone it, and name "
                      "the harness's folder",
                      reference_.text()));
    }
    expect(listed, "check the repository with `git fsck`");
  }

 private:
  const GitReference& reference_;
  const fs::path& repository_;
};

}  // namespace

FetchedHarness fetch_revision(const GitReference& reference, const fs::path& repository,
                              const fs::path& checkout) {
  constexpr std::string_view check_access =
      "check the address and the revision, and that `git ls-remote` can read the repository";
  constexpr std::string_view check_disk = "check the store's disk";
  const Git git(reference, repository);
  git.run({"init", "--quiet", "--bare", "--template="}, check_disk);
  const std::string wanted = reference.revision.empty() ? "HEAD" : reference.revision;
  const bool may_be_commit = wanted.size() >= 4 && lower(wanted).find_first_not_of(
                                                       "0123456789abcdef") == std::string::npos;
  std::string revision = "FETCH_HEAD";
  ProgramResult result = git.fetch({"--depth=1", "--", reference.url, wanted});
  if (result.exit_code != 0 && result.err.contains("shallow")) {
    result = git.fetch({"--", reference.url, wanted});  // a plain web server
  }
  if (result.exit_code == 0 || !may_be_commit) {
    git.expect(result, check_access);
  } else {
    // No server looks up a short commit id, and some look up none.
    git.expect(git.fetch({"--tags", "--", reference.url, "refs/heads/*:refs/heads/*"}),
               check_access);
    revision = wanted;
  }
  FetchedHarness fetched{reference.text(),
                         git.run({"rev-parse", "--verify", revision + "^{commit}"}, check_access)};
  const bool is_tag =
      revision == "FETCH_HEAD" && read_file(repository / "FETCH_HEAD").contains("\ttag '");
  fetched.moves = !is_tag && !(may_be_commit && fetched.commit.starts_with(lower(wanted)));
  git.expect_modest(fetched.commit);
  fs::create_directories(checkout);
  git.run({"--work-tree", checkout, "read-tree", "--reset", "-u", fetched.commit}, check_disk);
  return fetched;
}

}  // namespace hame
