#include "tally.hpp"

#include <fmt/format.h>

#include <hame/habit/script.hpp>

namespace hame::proxy {

void Tally::answered(const std::vector<habit::Read>& reads, size_t request_bytes) {
  const std::lock_guard lock(mutex_);
  const double chance = reads.front().chance;
  ++answered_;
  calls_ += reads.size();
  turns_saved_ += chance;
  net_tokens_ += chance * static_cast<double>(request_bytes) / habit::bytes_per_token;
}

void Tally::forwarded(const Turn& turn, const std::vector<habit::Read>& foreseen,
                      const ChatItems& reply, size_t request_bytes) {
  const auto made =
      static_cast<size_t>(std::ranges::count(reply, ChatItem::Type::call, &ChatItem::type));
  size_t matched = 0;
  double wasted = turn.wasted_tokens();
  for (const habit::Read& read : foreseen) {
    const bool was_made = std::ranges::any_of(reply, [&](const ChatItem& item) {
      return item.type == ChatItem::Type::call && item.tool == read.habit->tool &&
             item.value.decoded() == read.arguments;
    });
    matched += was_made ? 1 : 0;
    wasted += was_made ? 0 : (1 - read.chance) * read.habit->result_tokens;
  }
  const bool was_needless = made > 0 && matched == made;
  const std::lock_guard lock(mutex_);
  ++forwarded_;
  calls_ += matched;
  turns_saved_ += was_needless ? 1 : 0;
  net_tokens_ +=
      was_needless ? static_cast<double>(request_bytes) / habit::bytes_per_token : -wasted;
}

void Tally::count_reason(const std::string& why) {
  const std::lock_guard lock(mutex_);
  ++reasons_[why];
}

Value Tally::to_value(Values make) const {
  const std::lock_guard lock(mutex_);
  std::vector<Values::Field> reasons;
  reasons.reserve(reasons_.size());
  for (const auto& [why, count] : reasons_) {
    reasons.emplace_back(why, make.number(count));
  }
  return make.object({{"shadow", make.boolean(is_shadow_)},
                      {"answered", make.number(answered_)},
                      {"forwarded", make.number(forwarded_)},
                      {"calls_served", make.number(calls_)},
                      {"turns_saved", make.number(std::lround(turns_saved_))},
                      {"net_tokens_saved", make.number(std::lround(net_tokens_))},
                      {"stayed_out", make.object(reasons)}});
}

std::string Tally::describe() const {
  const std::lock_guard lock(mutex_);
  const double turns = static_cast<double>(forwarded_) + (is_shadow_ ? 0 : turns_saved_);
  std::string text = fmt::format(
      "Answered {}, forwarded {}. {} {:.0f} turns ({:.0f}%), and about {:.0f} tokens net.",
      answered_, forwarded_, is_shadow_ ? "It would have saved" : "It saved about", turns_saved_,
      100 * turns_saved_ / std::max(turns, 1.0), net_tokens_);
  for (const auto& [why, count] : reasons_) {
    text += fmt::format("\nStayed out {}: {}.", counted(count, "time"), why);
  }
  return text;
}

}  // namespace hame::proxy
