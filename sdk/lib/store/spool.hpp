// A capture's events on disk: an append-only file of JSON lines, each hashed with the one before.
// The database says where the spool ends, so what a crashed writer left after that does not count.
#pragma once

#include <set>

#include <hame/artifacts.hpp>
#include <hame/base/digest.hpp>
#include <hame/base/file.hpp>
#include <hame/importer.hpp>
#include <hame/value/table.hpp>

namespace hame {

struct SpoolEnd {
  uint64_t bytes = 0;
  uint64_t events = 0;
  std::string hash;
};

struct Spool {
  fs::path file;
  fs::path blobs;
  SpoolEnd end;
};

// The caller keeps other writers out. Unless `keep` is called, all that was appended is undone.
class SpoolAppender {
 public:
  explicit SpoolAppender(const Spool& spool);
  SpoolAppender(const SpoolAppender&) = delete;
  SpoolAppender& operator=(const SpoolAppender&) = delete;
  ~SpoolAppender();

  // The event must have been redacted.
  void append(std::string_view episode, const NewEvent& entry);

  // With the blobs that were added here.
  uint64_t bytes() const { return end_.bytes + new_blob_bytes_; }

  // Makes what was appended durable, and returns the new end.
  const SpoolEnd& sync();
  void keep() { kept_ = true; }

 private:
  std::string store_blob(std::string_view payload);
  void flush();

  Spool spool_;
  SpoolEnd end_;
  File file_;
  Sha256 hasher_;
  std::string pending_;
  std::vector<fs::path> new_blobs_;
  uint64_t new_blob_bytes_ = 0;
  bool kept_ = false;
};

// Adds the names of the blobs that the spool's events refer to.
void add_blob_names(const Spool& spool, std::set<fs::path>& names);

// Checks the whole chain while it reads, and throws, naming the event, if anything was changed.
std::vector<Event> read_spool(const Spool& spool, const ValueTable& values,
                              const Services& services);

}  // namespace hame
