#include <map>
#include <random>

#include <doctest/doctest.h>

#include <hame/base/digest.hpp>
#include <hame/git/checkout.hpp>

namespace hame::git {
namespace {

using Picture = std::map<std::string, std::string>;

Picture picture_of(const fs::path& folder) {
  Picture picture;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const std::string path = entry.path().lexically_relative(folder);
    if (entry.is_symlink()) {
      picture[path] = "link to " + fs::read_symlink(entry).native();
    } else if (entry.is_regular_file()) {
      const bool runs = (entry.status().permissions() & fs::perms::owner_exec) != fs::perms::none;
      picture[path] = (runs ? "program " : "file ") + read_file(entry);
    }
  }
  return picture;
}

// Few names and one size of file, so that kinds collide and only a stamp's times show a change.
void meddle(const fs::path& folder, const fs::path& outside, std::mt19937& random) {
  fs::path path = folder;
  for (auto depth = 1 + random() % 3; depth > 0; --depth) {
    if (!fs::is_directory(fs::symlink_status(path))) {
      fs::remove(path);
      fs::create_directory(path);
    }
    path /= std::string(1, static_cast<char>('a' + random() % 3));
  }
  const auto action = random() % 6;
  if (action == 0 || !fs::is_regular_file(fs::symlink_status(path))) {
    remove_tree(path);
  }
  if (action == 1 && !fs::exists(path)) {
    fs::create_directory_symlink(outside, path);
  } else if (action > 1) {
    write_file(path, std::to_string(random() % 10) + "\r\n");
    fs::permissions(path, action == 2 ? fs::perms(0755) : fs::perms(0644));
  }
}

TEST_CASE("a reset gives back exactly what was committed, whatever was done since") {
  const fs::path scratch = fs::temp_directory_path() / ("hame-checkout-" + random_hex(6));
  write_file(scratch / "outside/a", "untouched");
  Repository::make(scratch / "repository", {});
  Checkout checkout(scratch / "repository", scratch / "work");
  const Selection all{[](const std::string&, bool) { return true; }};
  std::vector<std::pair<std::string, Picture>> commits{{checkout.commit("", "none", all), {}}};
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const auto [parent, expected] = commits[random() % commits.size()];
    checkout.reset(parent);
    REQUIRE(picture_of(checkout.folder()) == expected);
    for (int i = 0; i < 3; ++i) {
      meddle(checkout.folder(), scratch / "outside", random);
    }
    commits.emplace_back(checkout.commit(parent, "next", all), picture_of(checkout.folder()));
    meddle(checkout.folder(), scratch / "outside", random);
  }
  CHECK(picture_of(scratch / "outside") == Picture{{"a", "file untouched"}});
  remove_tree(scratch);
}

}  // namespace
}  // namespace hame::git
