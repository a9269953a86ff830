#include <hame/base/text.hpp>
#include <hame/host/dialect.hpp>
#include <hame/host/patch.hpp>
#include <hame/value/edit.hpp>

namespace hame {
namespace {

struct FileChange {
  std::string_view path;
  bool is_new = false;
  std::string before;
  std::string after;
};

std::vector<FileChange> changes_in(std::string_view patch) {
  std::vector<FileChange> changes;
  for (const std::string_view line : lines_of(patch)) {
    const std::string_view header = trim(line);
    const std::string_view verb = header.substr(0, header.find(':'));
    if (verb != header && (verb == "*** Add File" || verb == "*** Update File" ||
                           verb == "*** Delete File" || verb == "*** Move to")) {
      changes.push_back({trim(header.substr(verb.size() + 1)), verb == "*** Add File"});
    } else if (!changes.empty() && line.find_first_of("+- ") == 0) {
      const std::string text = std::string(line.substr(1)) + "\n";
      changes.back().before += line.front() == '+' ? "" : text;
      changes.back().after += line.front() == '-' ? "" : text;
    }
  }
  return changes;
}

Value as_file_call(Value payload, const FileChange& change) {
  const Values make = payload.values();
  const Value input =
      make.object({{"file_path", make.string(change.path)},
                   {"old_string", change.is_new ? Value() : make.string(change.before)},
                   {change.is_new ? "content" : "new_string", make.string(change.after)}});
  const Dialect same{{{"Write", "Write"}, {"Edit", "Edit"}}};
  return same.translated(with_members(
      payload,
      {{"tool_name", make.string(change.is_new ? "Write" : "Edit")}, {"tool_input", input}}));
}

}  // namespace

std::vector<Value> file_calls(Value payload, std::string_view patch) {
  std::vector<Value> calls;
  for (const FileChange& change : changes_in(patch)) {
    calls.push_back(as_file_call(payload, change));
  }
  return calls;
}

HookDecision for_patch(HookDecision decision) {
  if (!decision.input.empty() && !decision.blocked) {
    decision.blocked = true;
    decision.reason = "A hook wants this change made differently. Make it so: " + decision.input;
  }
  return decision;
}

}  // namespace hame
