#include <array>

#include <sys/stat.h>

#include <hame/base/digest.hpp>
#include <hame/base/lines.hpp>
#include <hame/store/inbox.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

constexpr std::array event_fields{&NewEvent::kind, &NewEvent::id, &NewEvent::parent,
                                  &NewEvent::details, &NewEvent::payload};

bool is_still_at_its_path(const File& file) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.descriptor(), &opened) == 0 && stat(file.path().c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

std::string Inbox::file_name(const std::string& capture) {
  return sha256(capture).substr(0, 32);
}

// A line is [NAME, ORIGIN, [five texts], ...]. It starts with its line end, which also ends what a
// killed writer may have left.
void Inbox::add(const std::string& capture, const EventBatch& batch) const {
  std::string line = "\n[";
  write_json_string(line, batch.name);
  write_json_string(line += ',', batch.origin);
  for (const NewEvent& event : batch.events) {
    for (const auto field : event_fields) {
      write_json_string(line += field == &NewEvent::kind ? ",[" : ",", event.*field);
    }
    line += ']';
  }
  line += ']';
  if (line.size() >= LineReader::longest_line) {
    throw Error("the event is over 256 MiB");
  }
  for (;;) {
    File file(folder_ / (file_name(capture) + ".jsonl"), O_WRONLY | O_CREAT | O_APPEND);
    file.lock();
    if (is_still_at_its_path(file)) {
      file.write(line);
      return;
    }
  }
}

void Inbox::drain(const std::string& capture,
                  const std::function<void(const fs::path&)>& keep) const {
  const fs::path filling = folder_ / (file_name(capture) + ".jsonl");
  const fs::path taken = folder_ / (file_name(capture) + ".taken");
  if (!fs::exists(filling) && !fs::exists(taken)) {
    return;
  }
  File only_drainer(folder_);
  only_drainer.lock();
  const auto finish_taken = [&] {
    if (fs::exists(taken)) {
      keep(taken);
      fs::remove(taken);
    }
  };
  finish_taken();
  if (fs::exists(filling)) {
    File file(filling);
    file.lock();
    fs::rename(filling, taken);
  }
  finish_taken();
}

void Inbox::read(const fs::path& file, const std::function<void(EventBatch)>& visit) {
  ValueTable table;
  LineReader lines(file);
  while (const auto line = lines.next()) {
    table.clear();
    // One that does not parse was cut short, and so was never acknowledged.
    if (const Value fields = table.try_parse(*line); fields.is_array()) {
      EventBatch batch{fields.at(0).str(), fields.at(1).str()};
      for (const Value texts : fields.items() | std::views::drop(2)) {
        NewEvent& event = batch.events.emplace_back();
        for (size_t i = 0; const auto field : event_fields) {
          event.*field = texts.at(i++).text();
        }
      }
      visit(std::move(batch));
    }
  }
}

}  // namespace hame
