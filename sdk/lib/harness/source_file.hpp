// One file of a folder under check: reads it, and reports what is wrong in it by line.
#pragma once

#include <optional>

#include <hame/base/file.hpp>
#include <hame/document/element.hpp>
#include <hame/harness/findings.hpp>

namespace hame {

// Whether `path`, with its links followed, is in `root`, which must be canonical.
bool stays_within(const fs::path& path, const fs::path& root);

class SourceFile {
 public:
  SourceFile(fs::path root, std::string name, Findings& findings)
      : root_(std::move(root)), name_(std::move(name)), findings_(findings) {}

  const fs::path& root() const { return root_; }

  void fail(int line, const std::string& message) const;
  void warn(int line, const std::string& message) const;

  // As UTF-8 with LF line ends and no BOM. These report why, when they give nothing.
  std::optional<std::string> text() const;
  std::optional<Element> yaml() const;
  std::optional<Element> json() const;

  // Each of these reports an element of another type, or an absent one that is needed, as `what`.
  bool expect_map(const Element& element, std::string_view what) const;
  std::string scalar(const Element& element, std::string_view what) const;
  std::string required(const Element& map, const std::string& key) const;
  std::vector<Element> scalars(const Element& element, std::string_view what) const;

  void expect_keys(const Element& map, const std::vector<std::string>& known,
                   std::string_view kind = "key") const;

  // `written` is how the file names `path`.
  void expect_path(int line, std::string_view written, const fs::path& path) const;

 private:
  template <class Parse>
  std::optional<Element> parsed(Parse parse) const;

  fs::path root_;
  std::string name_;
  Findings& findings_;
};

}  // namespace hame
