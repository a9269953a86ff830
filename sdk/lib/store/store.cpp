#include <array>

#include <fmt/format.h>

#include <hame/base/environment.hpp>
#include <hame/base/text.hpp>
#include <hame/store/writer.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

// Each makes the next format out of the one before it.
constexpr std::array schemas{
#include "schema.sql.inc"
    ,
#include "schema_2.sql.inc"
};

fs::path make_root(const Services& services) {
  const std::string moved = variable("JDSL_HARNESS_HOME");
  // A folder of its own, so that a jdsl store can share the parent.
  fs::path root = fs::path(moved.empty() ? services.home() : moved) / "hame-store";
  std::error_code failure;
  if (fs::create_directories(root, failure)) {
    fs::permissions(root, fs::perms::owner_all, failure);
  }
  for (const char* folder : {"spools", "blobs", "inbox", "fingerprints"}) {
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
  create_or_upgrade_schema();
}

void Store::create_or_upgrade_schema() {
  // SQLite does not wait for a lock while it switches a new database to WAL.
  File folder(root_);
  folder.lock();
  const uint64_t version = [&] {
    Query row = database_.query("PRAGMA user_version");
    return row.next() ? row.count(0) : 0;
  }();
  if (version > schemas.size()) {
    throw Error(
        fmt::format("the store in {} has format {}, and this hame reads format {}; upgrade hame",
                    root_.string(), version, schemas.size()));
  }
  if (version == schemas.size()) {
    return;
  }
  database_.run_script("PRAGMA journal_mode = WAL");
  Transaction transaction(database_);
  for (const char* schema : std::span(schemas).subspan(version)) {
    database_.run_script(schema);
  }
  if (version == 0) {
    database_.run("INSERT INTO redaction VALUES (?)", random_hex(32));
  }
  database_.run_script(fmt::format("PRAGMA user_version = {}", schemas.size()).c_str());
  transaction.commit();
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
           {row.count(5), row.count(6), row.text(7)}},
          {row.text(8), row.text(9), row.text(10)}};
}

std::vector<Capture> Store::captures() {
  collect();
  return listed();
}

std::vector<Capture> Store::listed() {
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

Capture Store::find_or_make(const std::string& id) {
  const ValueTable table;
  if (trim(id).empty() || printable(id) != id || !table.try_parse(to_json(table.string(id)))) {
    throw UsageError("a capture's id must be a line of UTF-8 text, such as `retail`");
  }
  if (!find(id)) {
    database_.run("INSERT OR IGNORE INTO captures (id) VALUES (?)", id);
  }
  return find(id).value();
}

Capture Store::capture(const std::string& id) {
  collect(id);
  auto found = find(id);
  if (!found) {
    throw Error(fmt::format("there is no capture '{}'; `hame capture list` shows those in {}", id,
                            root_.string()));
  }
  return *std::move(found);
}

std::vector<Event> Store::read_events(const std::string& id, const ValueTable& values) {
  return read_spool(capture(id).spool, values, services_);
}

std::vector<std::string> Store::episode_names(const std::string& id) {
  std::vector<std::string> names;
  const uint64_t number = capture(id).number;
  for (Query row = database_.query("SELECT name FROM episodes WHERE capture = ?", number);
       row.next();) {
    names.push_back(row.text(0));
  }
  return names;
}

std::string Store::start(std::string id, const CaptureLabels& labels) {
  id = id.empty() ? "cap_" + random_hex(6) : id;
  Transaction transaction(database_);
  const Capture made = find_or_make(id);
  if (!made.finished_at.empty()) {
    throw Error(fmt::format("the capture '{}' is finished; start one with another id", id));
  }
  EventBatch note{.name = labels.note};
  cleaner().clean(note);
  database_.run("UPDATE captures SET host = ?, adapter = ?, note = ? WHERE number = ?",
                labels.host, labels.adapter, note.name, made.number);
  transaction.commit();
  return id;
}

void Store::finish(const std::string& id) {
  database_.run(
      "UPDATE captures SET finished_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE number = ? AND "
      "finished_at IS NULL",
      capture(id).number);
}

std::string random_token() {
  return replaced(replaced(trim(base64(random_bytes(32)), "="), "+", "-"), "/", "_");
}

std::string Store::issue_token(const std::string& id) {
  std::string token = random_token();
  database_.run("INSERT INTO tokens VALUES (?, ?)", sha256(token), capture(id).number);
  return token;
}

std::optional<std::string> Store::capture_of_token(std::string_view token) {
  Query row = database_.query(
      "SELECT id FROM tokens JOIN captures ON capture = number WHERE hash = ?", sha256(token));
  return row.next() ? std::optional(row.text(0)) : std::nullopt;
}

void Store::collect() {
  if (!inbox().empty()) {
    for (const Capture& each : listed()) {
      collect(each.id);
    }
  }
}

// After a crash between the commit and the file's removal, the events' ids keep them single.
void Store::collect(const std::string& id) {
  inbox().drain(id, [&](const fs::path& file) {
    if (find(id)) {
      CaptureWriter writer(*this, id);
      writer.ignore_finish();
      Inbox::read(file, [&](EventBatch batch) { writer.add(std::move(batch)); });
      writer.commit();
    }
  });
}

Cleaner Store::cleaner() {
  Query row = database_.query("SELECT key FROM redaction");
  row.next();
  return {RedactionRules::from_config(services_.config_json()), row.text(0)};
}

}  // namespace hame
