// The capture store: SQLite for what is known about captures, and a spool for each one's events.
// Events get in only through a CaptureWriter.
#pragma once

#include <optional>

#include <hame/store/cleaner.hpp>
#include <hame/store/database.hpp>
#include <hame/store/inbox.hpp>
#include <hame/store/spool.hpp>

namespace hame {

// What its starter said about a capture.
struct CaptureLabels {
  std::string host;
  std::string adapter;
  std::string note;
};

struct Capture {
  uint64_t number;
  std::string id;
  std::string created_at;
  std::string finished_at;  // "" while it is open
  uint64_t episodes;
  Spool spool;
  CaptureLabels labels;
};

struct Swept {
  uint64_t files = 0;
  uint64_t bytes = 0;
};

// For one thread at a time.
class Store {
 public:
  // Opens the store that the environment names, and makes it if there is none.
  explicit Store(const Services& services);

  const fs::path& root() const { return root_; }

  // These first take in what the inbox has for the capture. `capture` throws if there is none.
  std::vector<Capture> captures();
  Capture capture(const std::string& id);
  std::vector<Event> read_events(const std::string& id, const ValueTable& values);
  std::vector<std::string> episode_names(const std::string& id);

  // These wait for no writer, unless the capture must be made.
  std::optional<Capture> find(const std::string& id);
  Capture find_or_make(const std::string& id);

  // With "" for the id, it makes one up. Returns the id.
  std::string start(std::string id, const CaptureLabels& labels);
  void finish(const std::string& id);

  // A token lets its holder read and write one capture through the daemon. Only its hash is kept.
  std::string issue_token(const std::string& id);
  std::optional<std::string> capture_of_token(std::string_view token);

  // Moves events from the inbox to their spools.
  void collect();

  // Both delete the files that no capture needs any more.
  Swept remove(const std::vector<std::string>& ids);
  Swept sweep();

  Cleaner cleaner();
  Inbox inbox() const { return Inbox(root_ / "inbox"); }

 private:
  friend class CaptureWriter;

  void create_or_upgrade_schema();
  std::vector<Capture> listed();
  void collect(const std::string& id);
  Capture capture_from(const Query& row) const;

  Services services_;
  fs::path root_;
  Database database_;
};

std::string random_token();

}  // namespace hame
