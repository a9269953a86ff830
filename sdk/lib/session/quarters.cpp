#include <hame/base/tree.hpp>
#include <hame/session/quarters.hpp>

namespace hame {
namespace {

constexpr int lock_flags = O_RDWR | O_CREAT;

fs::path make_parent(const Services& services) {
  const fs::path parent = fs::path(services.home()) / "sessions";
  fs::create_directories(parent);
  fs::permissions(parent, fs::perms::owner_all);
  return fs::canonical(parent);
}

SharedLogin login_in(const fs::path& root) {
  return {UntrustedFolder(root / "home"), root / "logins.json"};
}

// Its `session` is a link to the session's records, which may only have moved.
void tidy(const fs::path& root) {
  constexpr std::chrono::days grace(30);
  const auto last_used = fs::last_write_time(root);
  if (fs::exists(root / "run")) {
    login_in(root).settle();
    remove_tree(root / "run");
  }
  if (!fs::exists(root / "session/session.json") &&
      fs::file_time_type::clock::now() - last_used > grace) {
    remove_tree(root);
  }
}

}  // namespace

Quarters::Quarters(const Services& services, const std::string& id, const fs::path& session_folder)
    : services_(services),
      root_(make_parent(services) / id),
      home_(root_ / "home"),
      login_(login_in(root_)) {
  File all(root_.parent_path());
  all.lock();
  fs::create_directories(home_.root());
  fs::remove(root_ / "session");
  fs::create_symlink(session_folder, root_ / "session");
  for (const auto& other : fs::directory_iterator(root_.parent_path())) {
    try {
      if (File(other.path() / "lock", lock_flags).try_lock()) {
        tidy(other);
      }
    } catch (const std::runtime_error& error) {
      services.log(std::string("warning: cannot tidy up after an earlier session: ") +
                   error.what());
    }
  }
  lock_.emplace(root_ / "lock", lock_flags).lock();
  fs::create_directories(temporary());
  login_ = login_in(root_);
}

fs::path Quarters::home_of(const Services& services, const std::string& id) {
  return make_parent(services) / id / "home";
}

void Quarters::discard(const Services& services, const std::string& id) {
  File all(make_parent(services));
  all.lock();
  if (const fs::path root = all.path() / id; fs::exists(root)) {
    tidy(root);
    remove_tree(root);
  }
}

Quarters::~Quarters() {
  try {
    login_.settle();
    remove_tree(scratch());
  } catch (const std::exception& error) {
    services_.log(error.what());
  }
}

}  // namespace hame
