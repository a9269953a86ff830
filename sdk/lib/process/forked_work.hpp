// Work in a copy of this process, which sees all its memory and can change none. The copy has no
// other thread, so the work must take no lock that one may hold.
#pragma once

#include <functional>
#include <optional>

#include <hame/base/file.hpp>

namespace hame {

class ForkedWork {
 public:
  // The work prints nothing.
  explicit ForkedWork(const std::function<std::string()>& work);
  ForkedWork(const ForkedWork&) = delete;
  ForkedWork& operator=(const ForkedWork&) = delete;
  ~ForkedWork();

  // Waits for it. "" if it failed.
  std::string result();

 private:
  pid_t child_ = -1;
  std::optional<File> answer_;
};

}  // namespace hame
