#include "sitting.hpp"

#include <cmath>
#include <thread>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/base/untrusted_folder.hpp>
#include <hame/journal/describe.hpp>
#include <hame/journal/documents.hpp>
#include <hame/session/remains.hpp>

#include "budget.hpp"
#include "context.hpp"
#include "experience.hpp"
#include "stand.hpp"

namespace hame::campaign {
namespace {

constexpr const char* reply_form =
#include "reply.md.inc"
    ;
constexpr const char* again_form =
#include "again.md.inc"
    ;

constexpr const char* request_name = "request.json";
constexpr size_t longest_answer = size_t{256} << 10;
constexpr int most_waits = 8;

class Holder {
 public:
  Holder(Lane& lane, const Sitting& sitting)
      : lane_(lane),
        campaign_(lane.campaign()),
        sitting_(sitting),
        attempt_(sitting.attempt),
        module_(sitting.id.module),
        agent_(campaign_.crew.at(module_).agent),
        folder_(campaign_.layout.session(sitting.id.name)),
        outbox_(folder_ / "out") {}

  void hold() {
    do {
      wait_out_pause();
      campaign_.halt_if_asked();
      campaign_.expect_same_harness();
      if (attempt_.session && !can_continue()) {
        abandon();
      }
      run();
    } while (attempt_.session);
  }

 private:
  void record(Change change) const {
    campaign_.journal.append(attempt_.number, std::move(change));
  }

  void wait_out_pause() const {
    if (attempt_.state() == AttemptState::waiting) {
      throw Waiting();
    }
    if (attempt_.session && attempt_.session->pause && !attempt_.session->pause->request) {
      const Workers resting(campaign_.journal, -1);
      while (std::time(nullptr) < attempt_.session->pause->failure.value().retry_at) {
        campaign_.halt_if_asked();
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      }
    }
  }

  bool can_continue() const {
    const auto& pause = attempt_.session->pause;
    const SessionRecord kept = SessionRecord::read(folder_);
    return pause && kept.host == agent_.host.name &&
           (agent_.host.facts.resumes ? !kept.host_session().empty() : !pause->failure);
  }

  // Its records move aside. What it used is charged, though its engine never learned of it.
  void abandon() const {
    const OpenSession& open = *attempt_.session;
    const std::string kept_as =
        fmt::format("{}.cut-{}", open.id.name, attempt_.sessions.size() + 1);
    if (fs::exists(campaign_.layout.session(open.id.name))) {
      remove_tree(campaign_.layout.session(kept_as));
      fs::rename(campaign_.layout.session(open.id.name), campaign_.layout.session(kept_as));
    }
    record(SessionAbandoned{
        kept_as, unrecorded_usage(campaign_.services, agent_, campaign_.layout.session(kept_as))});
  }

  void start_afresh() const {
    if (!sitting_.commit.empty()) {
      lane_.reset(sitting_.commit);
      lane_.checkout().lend_history(attempt_.branch(), sitting_.commit);
    }
    remove_tree(sitting_.output);
    if (module_ == "verification") {
      const fs::path folder = evidence_folder(campaign_.layout, attempt_, module_);
      remove_tree(folder);
      fs::create_directories(folder);
      fs::copy(campaign_.layout.attempt(attempt_.branch()), folder);
    }
  }

  std::string prompt() const {
    const OpenSession& open = *attempt_.session;
    const auto reply_to = [](const InboxItem& item) {
      return fill_form(reply_form, {{"key", item.request.key}, {"reply", item.reply}});
    };
    std::vector<InboxItem> replied;
    std::ranges::copy_if(campaign_.journal.state()->inbox, std::back_inserter(replied),
                         [&](const InboxItem& item) { return item.session == open.id.name; });
    if (open.pause && !open.pause->failure) {
      return reply_to(replied.back());
    }
    // A session that starts again, or was cut off, must not have to ask again.
    std::string text =
        open.pause ? fill_form(again_form, {{"prompt", sitting_.prompt}}) : sitting_.prompt;
    for (const InboxItem& item : replied) {
      text += "\n" + reply_to(item);
    }
    return text;
  }

  void run() const {
    const bool continues = attempt_.session.has_value();
    record(SessionBegan{module_, sitting_.id.name, continues});
    if (!continues) {
      start_afresh();
    }
    const fs::path& root = campaign_.layout.root;
    const fs::path directory = module_ == "setup" ? root : lane_.checkout().folder();
    const Stand stand(campaign_, directory, lane_.scratch(), root / evaluation_name);
    fs::create_directories(outbox_.root());
    outbox_.remove(request_name);
    SessionSpec spec{
        .name = sitting_.id.name,
        .module = module_,
        .harness = campaign_.harness,
        .directory = directory,
        .folder = folder_,
        .output = sitting_.output,
        .seconds = session_seconds(campaign_, module_).value_or(0.001),
        .rules = stand.rules(),
        .other_folders = stand.linked_folders(),
        .variables = stand.variables(),
        .servers = {{"hame", own_program(), {"inbox", "serve", outbox_.root() / request_name}}},
        .on_job = [&](const std::string& handle) { lane_.note_job(handle); }};
    spec.rules.push_back({Access::write, outbox_.root()});
    serve_cards(campaign_.launch, campaign_.layout, spec);
    if (module_ == "feedback") {
      spec.other_folders.push_back(evidence_folder(campaign_.layout, attempt_, module_));
      spec.rules.push_back({Access::read, spec.other_folders.back()});
    }
    const HostOutcome outcome = run_session(campaign_.services, agent_, spec, prompt());
    if (const std::string path = stand.find_change(); !path.empty()) {
      record(Tampered{path});
    }
    settle(outcome);
  }

  std::optional<std::string> read_masked(const fs::path& path) const {
    const auto text = UntrustedFolder(path.parent_path()).read(path.filename(), longest_answer);
    return text ? std::optional(campaign_.secrets.mask(*text)) : std::nullopt;
  }

  void settle(const HostOutcome& outcome) const {
    const auto& failure = outcome.failure;
    const auto is = [&](Cause cause) { return failure && failure->cause == cause; };
    const auto& before = attempt_.session->pause;
    if (const auto request =
            read_request(read_masked(outbox_.root() / request_name).value_or(""))) {
      record(SessionPaused{outcome.usage, std::nullopt, request});
    } else if (is(Cause::login) || (is(Cause::limit) && attempt_.session->pauses >= most_waits)) {
      record(SessionPaused{outcome.usage, failure, request_for(*failure)});
    } else if (is(Cause::limit)) {
      pause_for_limit(outcome);
    } else if (is(Cause::cancelled) && campaign_.services.cancelled()) {
      record(SessionPaused{outcome.usage, failure});
    } else if (is(Cause::crash) && before && before->failure) {
      // The host may not have kept the interrupted session, which is no fault of the attempt.
      record(SessionPaused{outcome.usage, failure});
      abandon();
      run();
    } else {
      const std::string why =
          failure ? fmt::format("the {} session failed ({}): {}", module_, name_of(failure->cause),
                                clipped(failure->message, 2000))
                  : "";
      record(SessionEnded{{campaign_.secrets.mask(clipped(outcome.answer, longest_answer)),
                           read_masked(sitting_.output),
                           why.empty() ? why : campaign_.secrets.mask(why), is(Cause::deadline)},
                          outcome.usage});
    }
  }

  Request request_for(const Failure& failure) const {
    const bool is_login = failure.cause == Cause::login;
    const std::string& host = agent_.host.name;
    return {is_login ? "login" : "usage-limit", fmt::format("{}: {}", host, failure.message),
            is_login ? "" : "waiting " + counted(most_waits, "time"),
            is_login ? fmt::format("log in to {} again, or put its key in .env; then reply", host)
                     : "raise the limit or wait until it resets; then reply",
            "the session goes on"};
  }

  void pause_for_limit(const HostOutcome& outcome) const {
    Failure limit = *outcome.failure;
    const int64_t now = std::time(nullptr);
    if (limit.retry_at <= now) {
      limit.retry_at = now + std::min<int64_t>(int64_t{30} << attempt_.session->pauses, 1800);
    }
    record(SessionPaused{outcome.usage, limit});
    campaign_.services.log(fmt::format(
        "{} is at its usage limit; {} goes on in {}", agent_.host.name, sitting_.id.name,
        describe_seconds(static_cast<double>(limit.retry_at - now))));
  }

  Lane& lane_;
  Campaign& campaign_;
  const Sitting& sitting_;
  const Attempt& attempt_;
  const std::string& module_;
  const Agent& agent_;
  const fs::path folder_;
  const UntrustedFolder outbox_;
};

}  // namespace

std::optional<double> session_seconds(const Campaign& campaign, const std::string& module) {
  const double own = 60 * campaign.launch.modules.at(module).minutes;
  const double left = seconds_left(*campaign.journal.state(), campaign.journal.clock(), module);
  const double seconds = own > 0 ? std::min(own, left) : left;
  return seconds <= 0 ? std::nullopt : std::optional(std::isinf(seconds) ? 0 : seconds);
}

void hold_session(Lane& lane, const Sitting& sitting) {
  Holder(lane, sitting).hold();
}

}  // namespace hame::campaign
