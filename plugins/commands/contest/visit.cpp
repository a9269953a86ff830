// `hame contest submit`, `status` and `score`
#include <functional>
#include <thread>

#include <fmt/format.h>

#include <hame/base/clock.hpp>
#include <hame/base/environment.hpp>
#include <hame/base/file.hpp>
#include <hame/base/table.hpp>

#include "kaggle.hpp"
#include "office.hpp"
#include "tickets.hpp"
#include "typed_json.hpp"
#include "verbs.hpp"

namespace hame::contest {
namespace {

fs::path find_descriptor(const std::string& task) {
  fs::path folder = fs::weakly_canonical(fs::absolute(task.empty() ? "." : task));
  do {
    for (const char* inner : {"", "data", "kapso_datasets"}) {
      if (fs::exists(folder / inner / descriptor_name)) {
        return folder / inner / descriptor_name;
      }
    }
    folder = folder.parent_path();
  } while (task.empty() && folder.has_filename());
  throw Error(fmt::format(
      "there is no contest {}; pass --task with the folder that `hame contest init` made",
      task.empty() ? "here" : "in " + task));
}

std::string read_within_limit(const fs::path& file) {
  if (!fs::is_regular_file(file)) {
    throw Error(fmt::format("there is no file {}", file.string()));
  }
  if (fs::file_size(file) > largest_parcel) {
    throw Error(
        fmt::format("{} is over {} GiB; compress it", file.string(), largest_parcel >> 30));
  }
  return read_whole(file, largest_parcel);
}

Parcel pack(const Visit& visit) {
  Parcel parcel{.message = visit.message};
  fs::path file = visit.path;
  if (fs::is_directory(file)) {
    const fs::path metadata = file / "kernel-metadata.json";
    const std::string text = read_within_limit(metadata);
    file /= TypedJson(metadata, text).text("code_file");
    parcel.kernel_metadata = kernel_settings(text, file);
  }
  parcel.name = file.filename();
  parcel.bytes = read_within_limit(file);
  return parcel;
}

Standing ask(const Services& services, const Visit& visit, const Parcel& parcel = {}) {
  const std::string office = variable("HAME_CONTEST_OFFICE");
  const Standing standing = office.empty()
                                ? serve(services, read_board(find_descriptor(visit.task)), parcel)
                                : ask_office(office, parcel);
  if (!standing.warning.empty()) {
    services.log("warning: the ledger may be behind the site: " + standing.warning);
  }
  return standing;
}

// Asks again, less and less often, while there is a submission that `is_awaited`.
Standing wait_out(const Services& services, const Visit& visit, Standing standing,
                  const std::function<bool(const Submission&)>& is_awaited) {
  for (const Stopwatch waited; std::ranges::any_of(standing.ledger.submissions, is_awaited);) {
    const double until = waited.seconds() + std::clamp(waited.seconds(), 0.25, 30.0);
    while (waited.seconds() < until) {
      services.stop_if_cancelled();
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    standing = ask(services, visit);
  }
  return standing;
}

std::string outcome_of(const Submission& submission) {
  return submission.score                    ? fmt::to_string(*submission.score)
         : submission.state == State::scored ? "the site shows no public score"
         : submission.kernel.empty()         ? replaced(submission.detail, "\n", " ")
                                             : "its kernel is running";
}

std::string describe(const Submission& submission) {
  const std::string outcome = outcome_of(submission);
  return printable(fmt::format("submission {} ({}) is {}{}{}", submission.id, submission.file,
                               name_of(submission.state), outcome.empty() ? "" : ": ", outcome));
}

std::string describe_tickets(const Standing& standing) {
  return fmt::format("{} of {} left today.", standing.tickets_left,
                     counted(static_cast<size_t>(standing.daily_quota), "ticket"));
}

}  // namespace

int submit(const Services& services, const Visit& visit) {
  const Parcel parcel = pack(visit);
  const std::string sha256 = parcel.sha256();
  const Standing first = ask(services, visit, parcel);
  // A kernel is submitted only when its run has ended, and someone asks.
  Standing standing = wait_out(services, visit, first, [&](const Submission& each) {
    return each.sha256 == sha256 && each.is_open() && (visit.wait || !each.kernel.empty());
  });
  standing.is_repeat = first.is_repeat;
  const Submission& submission = *standing.ledger.find(sha256);
  if (visit.json) {
    fmt::print("{}", receipt_json(standing, submission));
  } else {
    fmt::print("{} {}. {}\n", standing.is_repeat ? "Nothing was spent, since the same" : "The",
               trim(describe(submission), ". "), describe_tickets(standing));
  }
  return submission.state == State::pending || submission.state == State::scored ? HAME_OK
                                                                                 : HAME_FAILED;
}

int status(const Services& services, const Visit& visit) {
  const Standing standing =
      wait_out(services, visit, ask(services, visit),
               [&](const Submission& each) { return visit.wait && each.is_open(); });
  if (visit.json) {
    fmt::print("{}", status_json(standing));
    return HAME_OK;
  }
  TableRows rows{{"ID", "AT (UTC)", "FILE", "MESSAGE", "STATE", "SCORE"}};
  const Submission* best = nullptr;
  for (const Submission& each : standing.ledger.submissions) {
    rows.push_back({std::to_string(each.id), replaced(each.at.substr(0, 16), "T", " "), each.file,
                    fmt::format("{:.50}", each.message), name_of(each.state), outcome_of(each)});
    if (each.score &&
        (!best || (standing.maximize ? each.score > best->score : each.score < best->score))) {
      best = &each;
    }
  }
  if (rows.size() > 1) {
    print_table(rows);
  }
  fmt::print(
      "{}: {}{}\n", standing.slug, describe_tickets(standing),
      best ? fmt::format(" The best is submission {}, with {}.", best->id, *best->score) : "");
  return HAME_OK;
}

int score(const Services& services, const Visit& visit) {
  const std::string sha256 = pack(visit).sha256();
  const Standing standing =
      wait_out(services, visit, ask(services, visit, {.sought = sha256}),
               [&](const Submission& each) { return each.sha256 == sha256 && each.is_open(); });
  const Submission* submission = standing.ledger.find(sha256);
  if (!submission) {
    throw Error(
        fmt::format("{0} has no score, since it was not submitted as it is now; `hame contest "
                    "submit {0} --message TEXT` spends a ticket on it",
                    visit.path));
  }
  if (!submission->score) {
    throw Error(describe(*submission));
  }
  fmt::print("score: {}\n", *submission->score);
  return HAME_OK;
}

}  // namespace hame::contest
