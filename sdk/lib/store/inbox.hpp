// Where live events wait for their spool. Adding to it is one write, with no wait for the disk or
// for the store's writer, so an agent is not held up even by a long import. It holds one file of
// JSON lines for each capture, and only events that are redacted and have ids.
#pragma once

#include <functional>

#include <hame/base/file.hpp>
#include <hame/importer.hpp>

namespace hame {

class Inbox {
 public:
  explicit Inbox(fs::path folder) : folder_(std::move(folder)) {}

  bool empty() const { return fs::is_empty(folder_); }

  // Once it returns, the batch outlives this process.
  void add(const std::string& capture, const EventBatch& batch) const;

  // Hands the capture's files over, oldest first, and removes each that `keep` returns from.
  void drain(const std::string& capture, const std::function<void(const fs::path&)>& keep) const;
  static void read(const fs::path& file, const std::function<void(EventBatch)>& visit);

  // Without its extension.
  static std::string file_name(const std::string& capture);

 private:
  fs::path folder_;
};

}  // namespace hame
