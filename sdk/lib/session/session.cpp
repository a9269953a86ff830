#include <utility>

#include <fmt/format.h>

#include <hame/base/clock.hpp>
#include <hame/base/text.hpp>
#include <hame/document/element.hpp>
#include <hame/host/dialect.hpp>
#include <hame/host/references.hpp>
#include <hame/session/guidance.hpp>
#include <hame/session/hook_table.hpp>
#include <hame/session/staging.hpp>
#include <hame/session/stream_log.hpp>
#include <hame/value/edit.hpp>

namespace hame {
namespace {

constexpr size_t most_error_bytes = size_t{1} << 20;

SessionRecord open_record(const Agent& agent, const SessionSpec& spec) {
  SessionRecord record = SessionRecord::read(spec.folder);
  if (!record.runs.empty() && (record.host != agent.host.name || record.module != spec.module)) {
    throw Error(fmt::format("the session {} is one of {} on {}; continue it so, or start another",
                            spec.name, record.module, record.host));
  }
  // A host may know an id from a run that was cut off, and refuse to start with it again.
  if (record.runs.empty() || (agent.host.facts.resumes && record.host_session().empty())) {
    record.id = random_uuid();
  }
  return {record.id, agent.host.name, spec.module, record.runs};
}

class Session {
 public:
  Session(const Services& services, const Agent& agent, const SessionSpec& spec)
      : services_(services),
        agent_(agent),
        spec_(spec),
        record_(open_record(agent, spec)),
        quarters_(services, record_.id, spec.folder),
        around_(make_surroundings(services, agent, spec, quarters_)),
        stream_(spec.folder / "stream.jsonl", around_.secrets) {}

  HostOutcome run(const std::string& prompt) {
    stage_session(agent_, spec_, record_.id, quarters_.home());
    plan_ = stage_run(agent_, spec_, record_, around_, quarters_.home());
    record_.write(agent_, spec_);
    quarters_.login().copy_in(agent_.host.facts.logins);
    HostOutcome outcome = converse(prompt);
    fire("SessionEnd", {{"reason", make_.string("other")}});
    // They may hold a key from the user's settings, and are staged anew for each run.
    for (const StagedFile& file : plan_.files) {
      quarters_.home().remove(file.path);
    }
    outcome.usage = usage_;
    return outcome;
  }

 private:
  HostOutcome converse(std::string prompt) {
    const bool is_new =
        agent_.host.facts.resumes ? record_.host_session().empty() : record_.runs.empty();
    const HookDecision start =
        fire("SessionStart", {{"source", make_.string(is_new ? "startup" : "resume")}});
    const HookDecision asked =
        fire("UserPromptSubmit", {{"prompt", make_.string(as_utf8(prompt))}});
    if (start.halted || asked.blocked || asked.halted) {
      return {.failure = Failure{Cause::hooks,
                                 "a hook refused to start: " + start.reason + asked.reason}};
    }
    if (is_new) {
      fs::remove(spec_.folder / "prompt.md");
    }
    const std::string block =
        is_new ? guidance(spec_, agent_.host.facts.reach, quarters_.home().root()) : "";
    for (const std::string& more : {block, start.context, asked.context}) {
      prompt += more.empty() ? "" : "\n\n" + more;
    }
    for (int sent_back = 0;; ++sent_back) {
      HostOutcome outcome = run_host(prompt);
      if (outcome.failure || sent_back > most_send_backs) {
        return outcome;
      }
      const HookDecision stop =
          fire("Stop", {{"stop_hook_active", make_.boolean(sent_back > 0)},
                        {"last_assistant_message", make_.string(outcome.answer)}});
      if (!stop.blocked || stop.halted) {
        outcome.failure = cut_off_;
        return outcome;
      }
      prompt = stop.reason;
      plan_ = stage_run(agent_, spec_, record_, around_, quarters_.home());
    }
  }

  HostOutcome run_host(const std::string& prompt) {
    const fs::path prompts = spec_.folder / "prompt.md";
    File(prompts, O_WRONLY | O_CREAT | O_APPEND)
        .write(fmt::format("{}{}\n",
                           fs::exists(prompts) && !fs::is_empty(prompts) ? "\n---\n\n" : "",
                           without_secrets(prompt, around_.secrets)));
    Variables environment = around_.environment;
    for (const auto& [name, value] : plan_.environment) {
      environment[name] = value;
    }
    for (const auto& [name, value] : plan_.filled_environment) {
      environment[name] = filled(value, around_.environment);
    }
    const Usage earlier = record_.usage();
    RunRecord& run = record_.runs.emplace_back(RunRecord{utc_text()});
    record_.write(agent_, spec_);
    // A host that cannot resume is told everything again.
    const JobStatus status =
        run_job(plan_.command, environment,
                as_utf8(agent_.host.facts.resumes ? prompt : read_file(prompts)), true);
    const bool hooks_ran = copy_hook_log();
    run.exit_code = status.exit_code;
    run.seconds = status.seconds;
    run.outcome = agent_.host.adapter.read_run(
        {scratch("stdout"), quarters_.home().root(), status.exit_code, earlier});
    judge(run.outcome, status, hooks_ran);
    usage_.add(run.outcome.usage);
    record_.write(agent_, spec_);
    return run.outcome;
  }

  // Adds what the adapter cannot know.
  void judge(HostOutcome& outcome, const JobStatus& status, bool hooks_ran) {
    const std::string errors =
        without_secrets(read_tail(scratch("stderr"), most_error_bytes), around_.secrets);
    File(spec_.folder / "stderr.txt", O_WRONLY | O_CREAT | O_APPEND).write(errors);
    const auto is_hosts = [&](const Hook& hook) {
      return contains(agent_.host.facts.hook_events, hook.event);
    };
    const bool is_unexplained = !outcome.failure || outcome.failure->cause == Cause::crash;
    if (cut_off_) {
      outcome.failure = cut_off_;
    } else if (status.exit_code != 0 && is_unexplained) {
      constexpr size_t shown = 600;
      const std::string_view last = trim(errors);
      const std::string why =
          last.empty() && outcome.failure
              ? outcome.failure->message
              : as_utf8(last.substr(last.size() - std::min(last.size(), shown)));
      outcome.failure = {Cause::crash, fmt::format("it exited with {}{}{}", status.exit_code,
                                                   why.empty() ? "" : ": ", why)};
    } else if (!outcome.failure && !hooks_ran && std::ranges::any_of(hooks_of(spec_), is_hosts)) {
      outcome.failure = {
          Cause::hooks,
          fmt::format("{} did not load the harness's hooks; look for a setting of the project or "
                      "the machine that turns hooks off",
                      agent_.host.name)};
    }
    outcome.answer = without_secrets(outcome.answer, around_.secrets);
    if (outcome.failure) {
      outcome.failure->message = without_secrets(outcome.failure->message, around_.secrets);
    }
  }

  // Runs the hooks for an event that the host does not fire.
  HookDecision fire(const std::string& event, std::initializer_list<Values::Field> fields) {
    if (cut_off_ || contains(agent_.host.facts.hook_events, event) ||
        !std::ranges::contains(hooks_of(spec_), event, &Hook::event)) {
      return {};
    }
    const Value payload = with_members(
        make_.object(fields),
        {{"hook_event_name", make_.string(event)},
         {"cwd", make_.string(spec_.directory.native())},
         {"transcript_path", make_.string((spec_.folder / "stream.jsonl").native())}});
    const JobStatus status =
        run_job(hook_command(spec_), around_.environment, to_json(payload), false);
    copy_hook_log();
    if (!cut_off_ && status.exit_code != 0) {
      throw Error("cannot run the harness's hooks: " +
                  read_tail(scratch("stderr"), most_error_bytes));
    }
    return cut_off_ ? HookDecision() : abi::from_wire<HookDecision>(read_file(scratch("stdout")));
  }

  JobStatus run_job(const std::vector<std::string>& command, const Variables& environment,
                    std::string_view input, bool streams) {
    constexpr double moment = 0.1;
    constexpr size_t chunk_bytes = size_t{1} << 20;
    const Job job{
        .command = agent_.confined ? confined(command, environment, spec_.directory,
                                              quarters_.temporary(), around_.rules)
                                   : command,
        .directory = spec_.directory,
        .environment = environment,
        .input = scratch("stdin"),
        .output = scratch("stdout"),
        .errors = scratch("stderr"),
        .folder = scratch("job"),
        .seconds = spec_.seconds > 0 ? std::max(spec_.seconds - watch_.seconds(), 0.001) : 0};
    write_file(job.input, input);
    File output(job.output, O_RDWR | O_CREAT | O_TRUNC);
    const std::string handle = agent_.runner.start(job);
    if (spec_.on_job) {
      spec_.on_job(handle);
    }
    JobStatus status;
    // Once the job has ended, this goes on until all of its output is copied.
    for (std::string chunk; !status.has_ended() || !chunk.empty();) {
      if (!status.has_ended()) {
        status = agent_.runner.poll(handle, chunk.size() == chunk_bytes ? 0 : moment);
        quarters_.login().keep_in_step();
      }
      if (services_.cancelled()) {
        agent_.runner.cancel(handle);
      }
      chunk = streams ? output.read_on(chunk_bytes) : "";
      stream_.add(chunk);
    }
    stream_.end_line();
    if (status.state == JobState::timed_out) {
      cut_off_ = {Cause::deadline,
                  fmt::format("it was still running after {:g} s", spec_.seconds)};
    } else if (status.state != JobState::exited) {
      cut_off_ = {Cause::cancelled,
                  status.state == JobState::lost ? "it was killed" : "it was stopped"};
    }
    return status;
  }

  // Copies what hooks have logged into the stream. True if the host has called Hame's start hook.
  bool copy_hook_log() {
    const std::string log = quarters_.home().read(hook_log_name).value_or("");
    const std::string added =
        log.substr(std::min(std::exchange(copied_log_bytes_, log.size()), log.size()));
    stream_.add(added);
    stream_.end_line();
    return added.contains(hooks_loaded);
  }

  std::string scratch(const char* name) const { return quarters_.scratch() / name; }

  const Services& services_;
  const Agent& agent_;
  const SessionSpec& spec_;
  const Stopwatch watch_;
  const ValueTable make_;
  SessionRecord record_;
  Quarters quarters_;
  const Surroundings around_;
  StreamLog stream_;
  HostPlan plan_;
  Usage usage_;
  size_t copied_log_bytes_ = 0;
  std::optional<Failure> cut_off_;  // by the deadline or the user; nothing more is then started
};

}  // namespace

HostOutcome run_session(const Services& services, const Agent& agent, const SessionSpec& spec,
                        const std::string& prompt) {
  fs::create_directories(spec.folder);
  fs::create_directories(spec.output.parent_path());
  File lock(spec.folder);
  if (!lock.lock_soon()) {
    throw Error(fmt::format("the session {} is running; wait for it to end", spec.name));
  }
  return Session(services, agent, spec).run(prompt);
}

}  // namespace hame
