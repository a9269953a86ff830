#include <fmt/format.h>

#include <hame/base/untrusted_folder.hpp>
#include <hame/error.hpp>
#include <hame/journal/documents.hpp>
#include <hame/journal/journal.hpp>
#include <hame/journal/reader.hpp>

namespace hame::campaign {
namespace {

fs::path make_place(const Layout& layout) {
  fs::create_directories(layout.records());
  return layout.journal();
}

template <class... Kinds>
bool is_one_of(const Change& change) {
  return (std::holds_alternative<Kinds>(change) || ...);
}

}  // namespace

Journal::Journal(Layout layout)
    : layout_(std::move(layout)), file_(make_place(layout_), O_RDWR | O_CREAT | O_APPEND, 0666) {
  if (!file_.lock_soon()) {
    throw Error(
        fmt::format("another engine is running the campaign in {0}; `hame watch {0}` "
                    "shows it",
                    layout_.root.string()));
  }
  end_ = fold_journal(layout_, state_);
  clock_ = latest_clock(layout_, state_);
}

void Journal::append(int attempt, Change change) {
  const std::lock_guard lock(mutex_);
  const std::string line = to_line({utc_text(), clock(), attempt, std::move(change)});
  // After a kill or a full disk, half a line may be left.
  if (file_.size() != end_) {
    file_.truncate(end_);
  }
  file_.write(line);
  file_.sync();
  end_ += line.size();
  // Read back, so that this engine knows exactly what one that resumes would.
  const Entry entry = from_line(line);
  state_.apply(entry);
  write_views(entry.change);
}

void Journal::write_views(const Change& change) {
  const UntrustedFolder records(layout_.records());
  if (is_one_of<Launched>(change)) {
    File(layout_.records()).sync();
    records.write("launch.json", launch_json(state_), 0666);
  }
  if (is_one_of<Launched, Stopped>(change) && state_.solution) {
    records.write("solution.json", solution_json(state_), 0666);
  }
  if (is_one_of<Launched, AttemptEnded, Stopped>(change)) {
    records.write("checkpoint.json", checkpoint_json(state_), 0666);
  }
  if (is_one_of<Launched, SessionBegan, SessionPaused, EvaluationBegan, Stopped>(change)) {
    write_status();
  }
}

void Journal::write_status() {
  const std::lock_guard lock(mutex_);
  UntrustedFolder(layout_.records())
      .write(layout_.status().filename(), status_json(state_, recorded_condition(state_), clock()),
             0666);
}

double Journal::clock() const {
  const std::lock_guard lock(mutex_);
  return clock_ + (workers_ > 0 ? since_clock_.seconds() : 0);
}

void Journal::add_workers(int count) {
  const std::lock_guard lock(mutex_);
  clock_ = clock();
  since_clock_ = {};
  workers_ += count;
}

}  // namespace hame::campaign
