// What the proxy has saved since it started. Tokens are estimated from sizes. Any thread.
#pragma once

#include <map>
#include <mutex>

#include "turn.hpp"

namespace hame::proxy {

class Tally {
 public:
  explicit Tally(bool is_shadow) : is_shadow_(is_shadow) {}

  // The model never shows whether it would have made these reads, so each counts by its chance.
  void answered(const std::vector<habit::Read>& reads, size_t request_bytes);

  // `foreseen` are the reads that a shadow would have made, and are held against the reply.
  void forwarded(const Turn& turn, const std::vector<habit::Read>& foreseen,
                 const ChatItems& reply, size_t request_bytes);

  void count_reason(const std::string& why);

  Value to_value(Values make) const;
  std::string describe() const;

 private:
  bool is_shadow_;
  mutable std::mutex mutex_;
  size_t answered_ = 0;
  size_t forwarded_ = 0;
  size_t calls_ = 0;
  double turns_saved_ = 0;
  double net_tokens_ = 0;
  std::map<std::string, size_t> reasons_;
};

}  // namespace hame::proxy
