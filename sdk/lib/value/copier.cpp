#include <algorithm>

#include <hame/value/copier.hpp>

namespace hame {

ValueId Copier::copy(Value value) {
  // Values are mostly wanted in the order of their ids.
  constexpr size_t lookahead = 16;
  while (announced_ + 1 < std::min(value.id() + lookahead, copies_.size())) {
    announce(to_, value.values()[++announced_]);
  }
  const size_t first = items_.size();
  const bool is_object = value.is_object();
  for (size_t i = 0, size = value.size(); i < size; ++i) {
    if (is_object) {
      items_.push_back((*this)(value.key_at(i)));
    }
    items_.push_back((*this)(value.at(i)));
  }
  const std::string_view text = value.text();
  const void* data =
      value.is_container() ? items_.data() + first : static_cast<const void*>(text.data());
  const size_t size = value.is_container() ? items_.size() - first : text.size();
  const ValueId id = to_.table()->intern(to_.table(), static_cast<uint32_t>(value.kind()), data,
                                         static_cast<uint32_t>(size));
  if (!id) {
    throw Error("there is no room for more values");
  }
  items_.resize(first);
  return id;
}

}  // namespace hame
