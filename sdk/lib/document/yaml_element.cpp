#include <yaml-cpp/yaml.h>

#include <hame/document/element.hpp>

namespace hame {
namespace {

// Aliases can make a small file stand for a huge or endless tree.
constexpr size_t most_elements = 100'000;

Element convert(const YAML::Node& yaml, size_t depth, size_t& count) {
  Element element{Element::Type::null, yaml.Mark().line + 1};
  if (depth > most_document_depth || ++count > most_elements) {
    throw SyntaxError(element.line, "it is nested too deep, or its aliases expand too far");
  }
  if (yaml.IsScalar()) {
    element.type = Element::Type::scalar;
    element.text = yaml.Scalar();
    element.quoted = yaml.Tag() == "!";
  } else if (yaml.IsSequence()) {
    element.type = Element::Type::list;
    for (const YAML::Node& item : yaml) {
      element.children.push_back(convert(item, depth + 1, count));
    }
  } else if (yaml.IsMap()) {
    element.type = Element::Type::map;
    for (const auto& member : yaml) {
      Element& child = element.children.emplace_back(convert(member.second, depth + 1, count));
      child.key = member.first.Scalar();
      child.line = member.first.Mark().line + 1;
    }
  }
  return element;
}

}  // namespace

Element parse_yaml(const std::string& text) {
  try {
    size_t count = 0;
    return convert(YAML::Load(text), 0, count);
  } catch (const YAML::Exception& error) {
    const bool is_colon = error.msg == YAML::ErrorMsg::MAP_VALUE;
    throw SyntaxError(
        error.mark.line + 1,
        is_colon ? "put text with `: ` in quotes, and indent keys alike" : error.msg);
  }
}

}  // namespace hame
