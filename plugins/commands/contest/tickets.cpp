#include "tickets.hpp"

#include <functional>
#include <utility>

#include <fmt/format.h>

#include <hame/base/clock.hpp>
#include <hame/base/text.hpp>
#include <hame/base/tree.hpp>

#include "kaggle.hpp"

namespace hame::contest {
namespace {

constexpr size_t longest_message = 400;
constexpr double longest_kernel_seconds = 24 * 3600;

// By this the site's list shows a submission whose sender never heard back.
std::string tag_of(const std::string& sha256) {
  return fmt::format("[hame {:.12}]", sha256);
}

std::string description_of(const Submission& submission) {
  return std::string(trim(submission.message + " " + tag_of(submission.sha256)));
}

bool is_older(const Submission& submission, double seconds) {
  return submission.at < utc_text(std::chrono::system_clock::now() -
                                  std::chrono::seconds(static_cast<int>(seconds)));
}

void expect_fit(const Board& board, const Parcel& parcel) {
  if (board.code_competition == parcel.kernel_metadata.empty()) {
    throw Error(board.code_competition
                    ? "this is a code competition; submit a folder with kernel-metadata.json"
                    : "this contest takes a file, not a kernel; submit the file");
  }
  if (parcel.bytes.empty() || fs::path(parcel.name).filename() != parcel.name) {
    throw Error(fmt::format("{} is empty, and would waste a ticket", printable(parcel.name)));
  }
  if (parcel.message.size() > longest_message) {
    throw Error(fmt::format("the message is over {} bytes; shorten it", longest_message));
  }
}

class Counter {
 public:
  Counter(const Services& services, const fs::path& path, const Board& board)
      : board_(board),
        site_(services, board.slug),
        path_(path),
        lock_(path.parent_path() / "lock", O_RDWR | O_CREAT) {
    lock_.lock();
    ledger_ = read_ledger(path_);
  }

  Standing serve(const Parcel& parcel) {
    Standing standing{board_.slug, board_.maximize, board_.daily_quota};
    try {
      refresh(parcel);
    } catch (const Error& error) {
      // What the team has spent is not known, so nothing more is.
      if (!parcel.name.empty()) {
        throw;
      }
      standing.warning = error.what();
    }
    if (!parcel.name.empty()) {
      const Submission* earlier = ledger_.find(parcel.sha256());
      standing.is_repeat = earlier && earlier->state != State::refused;
      if (!standing.is_repeat) {
        submit(parcel);
      }
    }
    standing.tickets_left = std::max(ledger_.tickets_left(board_), 0);
    standing.ledger = ledger_;
    return standing;
  }

 private:
  void save() const { replace_file(path_, ledger_json(ledger_)); }

  void refuse(Submission& submission, const std::string& why) const {
    submission.state = State::refused;
    submission.detail = why;
    save();
  }

  void refresh(const Parcel& parcel) {
    const std::vector<Listed> all = site_.submissions();
    // Another machine may have sent the same bytes.
    const std::string sha256 = parcel.name.empty() ? parcel.sought : parcel.sha256();
    for (const Listed& listed : all) {
      if (listed.description.ends_with(tag_of(sha256)) && !ledger_.find(sha256)) {
        add({.sha256 = sha256,
             .file = parcel.name,
             .message = listed.description.substr(0, listed.description.rfind('[')),
             .at = listed.at});
      }
    }
    take_over(all);
    for (Submission& submission : ledger_.submissions) {
      if (submission.state == State::sending && !submission.kernel.empty()) {
        follow_kernel(submission);
      } else if (submission.state == State::sending && is_older(submission, upload_seconds)) {
        refuse(submission, "it never reached the site");
      }
    }
  }

  Submission& add(Submission submission) {
    submission.id = static_cast<int>(ledger_.submissions.size()) + 1;
    return ledger_.submissions.emplace_back(std::move(submission));
  }

  Submission* owner_of(const Listed& listed) {
    auto found = std::ranges::find(ledger_.submissions, listed.reference, &Submission::reference);
    if (found == ledger_.submissions.end()) {
      found = std::ranges::find_if(ledger_.submissions, [&](const Submission& each) {
        return each.reference.empty() && listed.description.ends_with(tag_of(each.sha256)) &&
               ledger_.find(each.sha256) == &each;
      });
    }
    return found == ledger_.submissions.end() ? nullptr : &*found;
  }

  void take_over(const std::vector<Listed>& all) {
    ledger_.spent_elsewhere.clear();
    for (const Listed& listed : all) {
      Submission* own = owner_of(listed);
      if (!own) {
        ledger_.spent_elsewhere.push_back(listed.at);
        continue;
      }
      if (own->state != listed.state) {
        own->detail.clear();
        if (listed.state == State::failed) {
          abi::guarded(abi::sink_into(own->detail),
                       [&] { own->detail = site_.why_failed(listed.reference); });
        }
      }
      own->reference = listed.reference;
      own->state = listed.state;
      own->score = listed.score;
    }
    save();
  }

  // One kernel that cannot be asked about must not hold up the others.
  void follow_kernel(Submission& submission) {
    KernelRun run;
    try {
      run = site_.kernel_run(submission.kernel);
    } catch (const Unanswered& error) {
      run = {is_older(submission, longest_kernel_seconds), error.what()};
    } catch (const Error& error) {
      run = {true, error.what()};
    }
    if (!run.has_ended) {
      return;
    }
    const std::string kernel = std::exchange(submission.kernel, "");
    if (!run.failure.empty()) {
      refuse(submission, run.failure);
    } else if (has_ticket(submission)) {
      send(submission, [&] { return site_.submit_kernel(kernel, description_of(submission)); });
    }
  }

  // Of one that is `sending`, and so already counts.
  bool has_ticket(Submission& submission) const {
    if (ledger_.tickets_left(board_) < 0) {
      refuse(submission, fmt::format("today's {} are spent; there are more at 00:00 UTC",
                                     counted(static_cast<size_t>(board_.daily_quota), "ticket")));
    }
    return submission.state == State::sending;
  }

  void submit(const Parcel& parcel) {
    Submission& submission = add({.sha256 = parcel.sha256(),
                                  .file = parcel.name,
                                  .message = parcel.message,
                                  .at = utc_text()});
    if (!has_ticket(submission)) {
      return;
    }
    const fs::path folder = path_.parent_path() / "outgoing" / std::to_string(submission.id);
    if (board_.code_competition) {
      try {
        submission.kernel = site_.push_kernel(parcel, folder);
        save();
      } catch (const Error& error) {
        refuse(submission, error.what());
      }
    } else {
      write_file(folder / parcel.name, parcel.bytes);
      send(submission,
           [&] { return site_.submit_file(folder / parcel.name, description_of(submission)); });
    }
    remove_tree(folder.parent_path());
  }

  // The ticket is taken first, so that a crash cannot spend it twice.
  void send(Submission& submission, const std::function<std::string()>& call) {
    submission.at = utc_text();
    save();
    try {
      submission.reference = call();
      submission.state = State::pending;
      save();
    } catch (const Unanswered& error) {
      // It keeps its ticket until the site lists it, or could no longer get it.
      submission.detail = fmt::format(
          "the site may have it, or not; `hame contest status` will tell ({})", error.what());
      save();
      take_over(site_.submissions());
    } catch (const Error& error) {
      refuse(submission, error.what());
    }
  }

  const Board& board_;
  const Kaggle site_;
  const fs::path path_;
  File lock_;
  Ledger ledger_;
};

}  // namespace

fs::path ledger_path(const Services& services, const Board& board) {
  return fs::path(services.home()) / "contests" / lower(board.slug) / "ledger.json";
}

Standing serve(const Services& services, const Board& board, const Parcel& parcel) {
  if (!parcel.name.empty()) {
    expect_fit(board, parcel);
  }
  const fs::path path = ledger_path(services, board);
  fs::create_directories(path.parent_path());
  return Counter(services, path, board).serve(parcel);
}

}  // namespace hame::contest
