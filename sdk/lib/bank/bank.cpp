#include <fmt/format.h>

#include <hame/bank/bank.hpp>
#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/base/tree.hpp>
#include <hame/process/git_program.hpp>

namespace hame::bank {
namespace {

constexpr const char* branch = "refs/heads/main";
constexpr const char* shared_branch = "refs/remotes/shared/main";
constexpr const char* marker_name = "bank.json";
constexpr const char* address_name = "hame-address";

fs::path store_of(const Services& services) {
  return fs::path(services.home()) / "experience";
}

// The one process that may write the folder. A git that was killed cannot hold it up.
class Writing {
 public:
  explicit Writing(const fs::path& folder) : lock_(folder) {
    lock_.lock();
    for (const char* reference : {branch, shared_branch}) {
      fs::remove(folder / (std::string(reference) + ".lock"));
    }
  }

 private:
  File lock_;
};

std::string normal_address(std::string_view given) {
  std::string address(trim(given));
  address.erase(0, address.starts_with("git+") ? 4 : 0);
  const std::string_view host =
      address.starts_with("http") ? split(address, "/").at(address.contains("//") ? 1 : 0) : "";
  if (host.contains('@')) {
    throw UsageError(
        "a bank's address is recorded, so it must hold no login; let a git credential helper give "
        "that");
  }
  if (address.find(':') >= address.find('/')) {
    address = typed_path(address);
  }
  return address.substr(0, address.find_last_not_of('/') + 1);
}

std::string failure_of(const ProgramResult& result) {
  return printable(fmt::to_string(fmt::join(split(result.err.substr(0, 600), "\n"), " ")));
}

}  // namespace

Bank::Bank(const Services& services, const fs::path& folder)
    : services_(services), name_(folder.filename()), folder_(folder), repository_(folder) {
  git::set_durable();
}

bool Bank::is_name(std::string_view text) {
  return !text.empty() && text.size() <= 64 && text.front() != '-' &&
         std::ranges::all_of(text, [](char c) {
           return is_digit(c) || is_lower(c) || is_upper(c) || c == '-' || c == '_';
         });
}

std::vector<std::string> Bank::names(const Services& services) {
  std::vector<std::string> found;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(store_of(services), none)) {
    if (is_name(entry.path().filename().native())) {
      found.push_back(entry.path().filename());
    }
  }
  std::ranges::sort(found);
  return found;
}

Bank Bank::open(const Services& services, const std::string& reference) {
  const std::vector<std::string> known = names(services);
  if (is_name(reference)) {
    if (contains(known, lower(reference))) {
      return {services, store_of(services) / lower(reference)};
    }
    if (lower(reference) == own_bank) {
      return add(services, own_bank, "");
    }
    throw Error(
        fmt::format("there is no bank `{0}`; name one that `hame experience list` shows, or an "
                    "address such as ./{0}",
                    reference));
  }
  const std::string address = normal_address(reference);
  for (const std::string& name : known) {
    if (Bank bank(services, store_of(services) / name); bank.address() == address) {
      return bank;
    }
  }
  return add(services, "", address);
}

Bank Bank::add(const Services& services, std::string name, const std::string& address) {
  const fs::path store = store_of(services);
  fs::create_directories(store);
  File lock(store);
  lock.lock();
  const std::string from = address.empty() ? "" : normal_address(address);
  if (name.empty()) {
    name = "bank";
    for (const std::string& word : words_of(fs::path(from).stem().native())) {
      name = name == "bank" ? word : name.append("-").append(word);
    }
    name = is_name(name) && name != own_bank && !fs::exists(store / name)
               ? name
               : "bank-" + sha256(from).substr(0, 6);
  }
  if (!is_name(name)) {
    throw UsageError("a bank's name is up to 64 letters, digits, - and _");
  }
  const fs::path folder = store / lower(name);
  if (fs::exists(folder) && Bank(services, folder).address() != from) {
    throw Error(fmt::format("there is already a bank `{}`; pass another --name", name));
  }
  if (!fs::exists(folder)) {
    const fs::path draft = store / ".draft";
    remove_tree(draft);
    git::Repository::make_bare(draft);
    if (!from.empty()) {
      Bank(services, draft).pull(from);
      replace_file(draft / address_name, from);
    }
    fs::rename(draft, folder);
  }
  return {services, folder};
}

std::string Bank::address() const {
  return fs::exists(folder_ / address_name) ? read_file(folder_ / address_name) : "";
}

std::string Bank::head() const {
  return git::tip_of(repository_, branch);
}

bool Bank::has_unshared_work() const {
  return head() != git::tip_of(repository_, shared_branch);
}

git::Files Bank::files(const std::string& commit,
                       const std::function<bool(const std::string&)>& is_wanted) const {
  return git::files_of(repository_, commit, is_wanted);
}

Cards Bank::cards(const std::string& commit) const {
  std::vector<std::string> problems;
  Cards cards = fold_notes(files(commit, is_note), problems);
  for (const std::string& problem : problems) {
    services_.log(fmt::format("warning: in the bank {}, {}", name_, problem));
  }
  return cards;
}

std::string Bank::add_files(const std::string& message,
                            const std::function<git::Files()>& change) const {
  const Writing writing(folder_);
  git::Files added = change();
  if (added.empty()) {
    return "";
  }
  added[marker_name] = "{\"format\": \"hame.bank.v1\"}\n";
  std::string commit = git::commit_files(repository_, head(), added, message);
  git::set_tip(repository_, branch, commit);
  return commit;
}

void Bank::pull(const std::string& from) const {
  // Unlike the branch's own name, a pattern is no error for a repository that is still empty.
  const ProgramResult fetched = fetch_with_git(
      folder_, from,
      {"--prune", "--no-tags", "--no-auto-gc", "--", from, "+refs/heads/*:refs/remotes/shared/*"});
  if (fetched.exit_code != 0) {
    throw Error(fmt::format("cannot fetch {}: {}", from, failure_of(fetched)));
  }
  const std::string theirs = git::tip_of(repository_, shared_branch);
  bool is_bank = false;
  bool has_other_files = false;
  // A project whose branch has another name is no empty repository.
  const ProgramResult other =
      theirs.empty() ? run_git(folder_, {"for-each-ref", "--count=1", "--format=%(objectname)",
                                         "refs/remotes/shared"})
                     : ProgramResult{.out = theirs};
  files(std::string(trim(other.out)), [&](const std::string& path) {
    is_bank |= path == marker_name;
    has_other_files |=
        !path.starts_with("README") && !path.starts_with("LICENSE") && !path.starts_with(".git");
    return false;
  });
  if (!is_bank && has_other_files) {
    throw Error(from + " holds something other than a bank; name a bank, or an empty repository");
  }
  try {
    if (const std::string merged = git::merge(repository_, head(), theirs); !merged.empty()) {
      git::set_tip(repository_, branch, merged);
    }
  } catch (const Error& error) {
    throw Error(fmt::format("cannot merge {}: {}; merge them with git, in a clone of {}", from,
                            error.what(), folder_.string()));
  }
}

void Bank::update() const {
  if (address().empty()) {
    throw Error(fmt::format(
        "the bank {0} is not shared; `hame experience share {0} --to ADDRESS` shares it", name_));
  }
  const Writing writing(folder_);
  pull(address());
}

void Bank::share(const std::string& new_address) const {
  constexpr int most_tries = 10;
  const std::string to = new_address.empty() ? address() : normal_address(new_address);
  if (to.empty()) {
    throw UsageError(fmt::format(
        "the bank {} has no address yet; pass --to with that of an empty git repository", name_));
  }
  const Writing writing(folder_);
  // Someone else may push between the fetch and the push.
  ProgramResult pushed;
  for (int tries = 0; pull(to), has_unshared_work(); ++tries) {
    if (tries == most_tries) {
      throw Error(fmt::format("cannot push to {}: {}", to,
                              pushed.err.contains("checked out branch")
                                  ? "it has a work tree; share one that `git init --bare` made"
                                  : failure_of(pushed)));
    }
    pushed = run_git(folder_, {"push", "--quiet", "--", to, branch});
    services_.stop_if_cancelled();
    if (pushed.exit_code != 0 && !pushed.err.contains("rejected")) {
      tries = most_tries - 1;
    }
  }
  replace_file(folder_ / address_name, to);
}

}  // namespace hame::bank
