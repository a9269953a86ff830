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

// By this the site's list shows a submission whose sender never heard back.
std::string tag_of(const Submission& submission) {
  return fmt::format("[hame {:.12}]", submission.sha256);
}

std::string description_of(const Submission& submission) {
  return std::string(trim(submission.message + " " + tag_of(submission)));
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
  Counter(const fs::path& path, const Board& board)
      : board_(board),
        site_(board.slug),
        path_(path),
        lock_(path.parent_path() / "lock", O_RDWR | O_CREAT) {
    lock_.lock();
    ledger_ = read_ledger(path_);
  }

  Standing serve(const Parcel& parcel) {
    Standing standing{board_.slug, board_.maximize, board_.daily_quota};
    try {
      refresh();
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
    standing.tickets_left = ledger_.tickets_left(board_);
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

  void refresh() {
    read_site();
    const std::string too_long_ago = utc_text(
        std::chrono::system_clock::now() - std::chrono::seconds(static_cast<int>(upload_seconds)));
    for (Submission& submission : ledger_.submissions) {
      if (submission.state == State::sending && !submission.kernel.empty()) {
        follow_kernel(submission);
      } else if (submission.state == State::sending && submission.at < too_long_ago) {
        // Until then, the upload of a sender that was killed could still arrive.
        refuse(submission, "it never reached the site");
      }
    }
  }

  Submission* owner_of(const Listed& listed) {
    auto found = std::ranges::find(ledger_.submissions, listed.reference, &Submission::reference);
    if (found == ledger_.submissions.end()) {
      found = std::ranges::find_if(ledger_.submissions, [&](const Submission& each) {
        return each.reference.empty() && listed.description.ends_with(tag_of(each)) &&
               ledger_.find(each.sha256) == &each;
      });
    }
    return found == ledger_.submissions.end() ? nullptr : &*found;
  }

  void read_site() {
    const std::vector<Listed> all = site_.submissions();
    ledger_.spent_elsewhere.clear();
    for (const Listed& listed : all) {
      Submission* own = owner_of(listed);
      if (!own) {
        ledger_.spent_elsewhere.push_back(listed.at);
        continue;
      }
      if (own->state != listed.state) {
        own->detail = listed.state == State::failed ? site_.why_failed(listed.reference) : "";
      }
      own->reference = listed.reference;
      own->state = listed.state;
      own->score = listed.score;
    }
    save();
  }

  void follow_kernel(Submission& submission) {
    if (const KernelRun run = site_.kernel_run(submission.kernel); run.has_ended) {
      const std::string kernel = std::exchange(submission.kernel, "");
      if (run.failure.empty()) {
        send(submission, [&] { return site_.submit_kernel(kernel, description_of(submission)); });
      } else {
        refuse(submission, run.failure);
      }
    }
  }

  void submit(const Parcel& parcel) {
    const bool has_ticket = ledger_.tickets_left(board_) > 0;
    Submission& submission = ledger_.submissions.emplace_back(
        Submission{.id = static_cast<int>(ledger_.submissions.size()) + 1,
                   .sha256 = parcel.sha256(),
                   .file = parcel.name,
                   .message = parcel.message,
                   .at = utc_text()});
    if (!has_ticket) {
      refuse(submission, fmt::format("today's {} are spent; there are more at 00:00 UTC",
                                     counted(static_cast<size_t>(board_.daily_quota), "ticket")));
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
      submission.state = submission.reference.empty() ? State::sending : State::pending;
      submission.detail = submission.reference.empty() ? "the site gave it no reference" : "";
    } catch (const Error& error) {
      submission.detail = error.what();
    }
    save();
    // The site may have taken it, and only the answer been lost.
    if (submission.state == State::sending) {
      read_site();
    }
    if (submission.state == State::sending) {
      refuse(submission, submission.detail);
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
  return Counter(path, board).serve(parcel);
}

}  // namespace hame::contest
