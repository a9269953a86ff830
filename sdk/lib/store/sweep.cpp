// Deleting captures, and the files that they leave.
#include <hame/store/store.hpp>

namespace hame {
namespace {

void remove_all_but(const fs::path& folder, const std::set<fs::path>& names, Swept& swept) {
  for (const auto& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (!names.contains(path.filename()) && !names.contains(path.stem())) {
      swept.bytes += entry.file_size();
      swept.files += fs::remove(path) ? 1 : 0;
    }
  }
}

}  // namespace

Swept Store::remove(const std::vector<std::string>& ids) {
  std::vector<uint64_t> numbers;
  numbers.reserve(ids.size());
  for (const std::string& id : ids) {
    numbers.push_back(capture(id).number);
  }
  database_.run_script("PRAGMA secure_delete = ON");
  Transaction transaction(database_);
  for (const uint64_t number : numbers) {
    database_.run("DELETE FROM captures WHERE number = ?", number);
    database_.run("DELETE FROM episodes WHERE capture = ?", number);
    database_.run("DELETE FROM event_ids WHERE capture = ?", number);
    database_.run("DELETE FROM tokens WHERE capture = ?", number);
  }
  transaction.commit();
  return sweep();
}

Swept Store::sweep() {
  Swept swept;
  {
    const Transaction keeps_writers_out(database_);
    std::set<fs::path> spools;
    std::set<fs::path> waiting;
    std::set<fs::path> blobs;
    for (const Capture& each : listed()) {
      spools.insert(each.spool.file.filename());
      waiting.insert(Inbox::file_name(each.id));
      if (!fs::is_empty(root_ / "blobs")) {
        add_blob_names(each.spool, blobs);
      }
    }
    remove_all_but(root_ / "spools", spools, swept);
    remove_all_but(root_ / "inbox", waiting, swept);
    remove_all_but(root_ / "fingerprints", waiting, swept);
    remove_all_but(root_ / "blobs", blobs, swept);
  }
  database_.run_script("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  return swept;
}

}  // namespace hame
