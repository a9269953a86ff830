#include <set>
#include <sstream>

#include <fmt/format.h>

#include <hame/store/fingerprints.hpp>

namespace hame {
namespace {

constexpr uint64_t base = 0x9E3779B97F4A7C15;

// Visits each stretch of `length` bytes with its hint.
template <class Visit>
void for_each_stretch(std::string_view text, size_t length, Visit visit) {
  uint64_t hash = 0;
  uint64_t leaving = 1;
  for (size_t end = 0; end < text.size(); ++end) {
    if (end < length) {
      leaving *= base;
    } else {
      hash -= leaving * static_cast<unsigned char>(text[end - length]);
    }
    hash = (hash + static_cast<unsigned char>(text[end])) * base;
    if (end + 1 >= length) {
      visit(end + 1 - length, hash >> 48U);
    }
  }
}

}  // namespace

Fingerprints::Fingerprints(fs::path file) : file_(std::move(file)) {
  if (!fs::exists(file_)) {
    return;
  }
  std::istringstream lines(read_file(file_));
  std::string placeholder;
  for (Print print; lines >> placeholder >> print.length >> print.hint;) {
    prints_[placeholder] = print;
  }
}

void Fingerprints::recall(Value value, const Redactor& redactor, Secrets& secrets) const {
  value = value.decoded();
  for (size_t i = 0; i < value.size(); ++i) {
    recall(value.key_at(i), redactor, secrets);
    recall(value.at(i), redactor, secrets);
  }
  const std::string_view text = value.is_container() ? "" : value.text();
  std::map<size_t, std::set<uint64_t>> hints_by_length;
  for (const auto& [placeholder, print] : prints_) {
    if (print.length <= text.size()) {
      hints_by_length[print.length].insert(print.hint);
    }
  }
  for (const auto& same_length : hints_by_length) {
    for_each_stretch(text, same_length.first, [&](size_t at, uint64_t hint) {
      if (same_length.second.contains(hint)) {
        const std::string_view stretch = text.substr(at, same_length.first);
        if (std::string placeholder = redactor.placeholder(stretch);
            prints_.contains(placeholder)) {
          secrets.emplace(stretch, std::move(placeholder));
        }
      }
    });
  }
}

void Fingerprints::remember(const Secrets& secrets) {
  std::string lines;
  for (const auto& secret : secrets) {
    if (!prints_.contains(secret.second)) {
      for_each_stretch(secret.first, secret.first.size(), [&](size_t, uint64_t hint) {
        lines += fmt::format("{} {} {}\n", secret.second, secret.first.size(), hint);
      });
    }
  }
  if (!lines.empty()) {
    File(file_, O_WRONLY | O_CREAT | O_APPEND).write(lines);
  }
}

}  // namespace hame
