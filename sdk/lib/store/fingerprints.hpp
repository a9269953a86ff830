// Each hook may be a process of its own, which must know the secrets of its episode's earlier
// events. So a file keeps what finds a secret again, and never the secret: its length, 16 bits of
// a rolling hash, and its placeholder.
#pragma once

#include <hame/base/file.hpp>
#include <hame/trace/secrets.hpp>

namespace hame {

class Fingerprints {
 public:
  explicit Fingerprints(fs::path file);

  bool empty() const { return prints_.empty(); }

  // Adds those of the remembered secrets that stand anywhere in `value`.
  void recall(Value value, const Redactor& redactor, Secrets& secrets) const;

  void remember(const Secrets& secrets);

 private:
  struct Print {
    size_t length = 0;
    uint64_t hint = 0;
  };

  fs::path file_;
  std::map<std::string, Print> prints_;  // by placeholder
};

}  // namespace hame
