#include <fmt/format.h>

#include <hame/base/environment.hpp>
#include <hame/store/store.hpp>

namespace hame {
namespace {

constexpr uint64_t format_version = 1;

constexpr const char* schema =
#include "schema.sql.inc"
    ;

fs::path make_root(const Services& services) {
  const std::string moved = variable("JDSL_HARNESS_HOME");
  // A folder of its own, so that a jdsl store can share the parent.
  fs::path root = fs::path(moved.empty() ? services.home() : moved) / "hame-store";
  std::error_code failure;
  if (fs::create_directories(root, failure)) {
    fs::permissions(root, fs::perms::owner_all, failure);
  }
  for (const char* folder : {"spools", "blobs"}) {
    if (!failure) {
      fs::create_directory(root / folder, failure);
    }
  }
  if (failure) {
    throw Error(fmt::format(
        "cannot make the store in {}: {}; set HAME_HOME to a folder that can be written",
        root.string(), failure.message()));
  }
  return root;
}

}  // namespace

Store::Store(const Services& services)
    : services_(services), root_(make_root(services)), database_(root_ / "store.db") {
  create_or_check_schema();
}

void Store::create_or_check_schema() {
  // SQLite does not wait for a lock while it switches a new database to WAL.
  File folder(root_);
  folder.lock();
  const uint64_t version = [&] {
    Query row = database_.query("PRAGMA user_version");
    return row.next() ? row.count(0) : 0;
  }();
  if (version == 0) {
    database_.run_script("PRAGMA journal_mode = WAL");
    Transaction transaction(database_);
    database_.run_script(schema);
    database_.run("INSERT INTO redaction VALUES (?)", random_hex(32));
    database_.run_script(fmt::format("PRAGMA user_version = {}", format_version).c_str());
    transaction.commit();
  } else if (version > format_version) {
    throw Error(
        fmt::format("the store in {} has format {}, and this hame reads format {}; upgrade hame",
                    root_.string(), version, format_version));
  }
}

Capture Store::capture_from(const Query& row) const {
  const uint64_t number = row.count(0);
  return {number,
          row.text(1),
          row.text(2),
          row.text(3),
          row.count(4),
          {root_ / "spools" / fmt::format("{}.jsonl", number),
           root_ / "blobs",
           {row.count(5), row.count(6), row.text(7)}}};
}

std::vector<Capture> Store::captures() {
  std::vector<Capture> all;
  for (Query row = database_.query("SELECT * FROM captures ORDER BY number"); row.next();) {
    all.push_back(capture_from(row));
  }
  return all;
}

std::optional<Capture> Store::find(const std::string& id) {
  Query row = database_.query("SELECT * FROM captures WHERE id = ?", id);
  return row.next() ? std::optional(capture_from(row)) : std::nullopt;
}

Capture Store::capture(const std::string& id) {
  auto found = find(id);
  if (!found) {
    throw Error(fmt::format("there is no capture '{}'; `hame capture list` shows those in {}", id,
                            root_.string()));
  }
  return *std::move(found);
}

std::vector<Event> Store::read_events(const std::string& id, Values values) {
  return read_spool(capture(id).spool, values, services_);
}

void Store::finish(const std::string& id) {
  database_.run(
      "UPDATE captures SET finished_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE number = ? AND "
      "finished_at IS NULL",
      capture(id).number);
}

}  // namespace hame
