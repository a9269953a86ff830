// The capture store: SQLite for what is known about captures, and a spool for each one's events.
// Events get in only through a CaptureWriter.
#pragma once

#include <optional>

#include <hame/store/database.hpp>
#include <hame/store/spool.hpp>

namespace hame {

struct Capture {
  uint64_t number;
  std::string id;
  std::string created_at;
  std::string finished_at;  // "" while it is open
  uint64_t episodes;
  Spool spool;
};

class Store {
 public:
  // Opens the store that the environment names, and makes it if there is none.
  explicit Store(const Services& services);

  std::vector<Capture> captures();
  std::optional<Capture> find(const std::string& id);

  // Like `find`, but throws if there is none.
  Capture capture(const std::string& id);

  std::vector<Event> read_events(const std::string& id, Values values);
  void finish(const std::string& id);

 private:
  friend class CaptureWriter;

  void create_or_check_schema();
  Capture capture_from(const Query& row) const;

  Services services_;
  fs::path root_;
  Database database_;
};

}  // namespace hame
