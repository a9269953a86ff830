#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <hame/document/element.hpp>

namespace hame {
namespace {

constexpr const char* too_deep = "it is nested too deep: over 64 levels";

// Aliases can make a small file stand for a huge or endless tree.
class Room {
 public:
  explicit Room(size_t source_size) : largest_(32 * (source_size + 1)) {}

  void take(int line, size_t text_size) {
    constexpr size_t most_elements = 100'000;
    constexpr size_t element_size = 8;
    if (++count_ > most_elements) {
      throw SyntaxError(line, "it has over 100,000 values");
    }
    size_ += element_size + text_size;
    if (size_ > largest_) {
      throw SyntaxError(line, "its aliases expand it over 32 times");
    }
  }

 private:
  size_t largest_;
  size_t size_ = 0;
  size_t count_ = 0;
};

Element convert(const YAML::Node& yaml, size_t depth, Room& room, const std::string& key = "") {
  Element element{Element::Type::null, yaml.Mark().line + 1, key};
  if (depth > most_document_depth) {
    throw SyntaxError(element.line, too_deep);
  }
  room.take(element.line, key.size() + yaml.Scalar().size());
  if (yaml.IsScalar()) {
    element.type = Element::Type::scalar;
    element.text = yaml.Scalar();
    element.quoted = yaml.Tag() == "!";
  } else if (yaml.IsSequence()) {
    element.type = Element::Type::list;
    for (const YAML::Node& item : yaml) {
      element.children.push_back(convert(item, depth + 1, room));
    }
  } else if (yaml.IsMap()) {
    element.type = Element::Type::map;
    for (const auto& member : yaml) {
      Element& child = element.children.emplace_back(
          convert(member.second, depth + 1, room, member.first.Scalar()));
      child.line = member.first.Mark().line + 1;
    }
  }
  return element;
}

}  // namespace

Element parse_yaml(const std::string& text) {
  try {
    Room room(text.size());
    return convert(YAML::Load(text), 0, room);
  } catch (const YAML::DeepRecursion& error) {
    throw SyntaxError(error.mark.line + 1, too_deep);
  } catch (const YAML::Exception& error) {
    const bool is_colon = error.msg == YAML::ErrorMsg::MAP_VALUE;
    throw SyntaxError(
        error.mark.line + 1,
        is_colon ? "put text with `: ` in quotes, and indent keys alike" : error.msg);
  }
}

}  // namespace hame
