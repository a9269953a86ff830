/* A plugin of every kind, with one fault. Both come from its file's name: KIND-FAULT.so. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hame/abi/host.h>
#include <hame/abi/model.h>
#include <hame/abi/pass.h>
#include <hame/abi/runner.h>
#include <hame/abi/stage.h>

static const char* file_name = "";
static char kind[16];

static int has(const char* fault) {
  return strstr(file_name, fault) != NULL;
}

static hame_text text_of(const char* text) {
  return (hame_text){text, strlen(text)};
}

static int say(hame_sink sink, const char* text) {
  sink.write(sink.self, text_of(text));
  return HAME_OK;
}

__attribute__((constructor)) static void start(void) {
  Dl_info own;
  dladdr(kind, &own);
  file_name = strrchr(own.dli_fname, '/') + 1;
  memcpy(kind, file_name, strcspn(file_name, "-") % sizeof kind);
  if (has("stillborn")) {
    abort();
  }
}

static int step(hame_text context, hame_sink next, hame_sink error) {
  static int count;
  (void)context;
  (void)error;
  if (has("crashes")) {
    raise(SIGSEGV);
  }
  while (has("hangs")) {
    sleep(1);
  }
  if (has("exits")) {
    exit(0);
  }
  if (has("prints")) {
    puts("hello");
  }
  if (has("mute")) {
    return HAME_FAILED;
  }
  return say(next, has("mistypes")  ? "{\"promt\": \"Go.\"}"
                   : has("endless") ? "{\"prompt\": \"Again.\"}"
                   : has("orphan")  ? "{\"proposal\": {\"parent\": \"attempt-1\"}}"
                   : has("garbles") ? "{"
                   : has("moody") && ++count % 2 == 0 ? "{\"failure\": \"No.\"}"
                                                      : "{}");
}

static int run_pass(const hame_pass_context* pass, hame_sink error) {
  static char count = '0';
  (void)error;
  count = (char)(count + has("moody"));
  if (!has("idle")) {
    pass->write(pass->self, "procedure/1", (hame_text){&count, 1});
  }
  return HAME_OK;
}

static int recognises(hame_text head) {
  (void)head;
  return 1;
}

static int read_log(const hame_services* services, const char* path,
                    const hame_import_target* target, hame_sink error) {
  (void)services, (void)path, (void)error;
  if (!has("repeats") && !has("shapeless") && !has("rambles")) {
    return has("mute") ? HAME_FAILED : HAME_OK;
  }
  hame_event events[2] = {0};
  for (int i = 0; i < 2; ++i) {
    events[i].kind = text_of("tool.call.started");
    events[i].payload = text_of(has("shapeless") ? "{}"
                                : i == 0         ? "{\"tool\": \"a\"}"
                                                 : "{\"tool\": \"b\"}");
    events[i].id = text_of("1");
    events[i].details = text_of(has("rambles") ? "noon" : "");
  }
  return target->add(target->self, &(hame_episode_events){.events = events, .count = 2});
}

static int complete(const hame_services* services, hame_text request, hame_sink reply,
                    hame_sink error) {
  (void)services, (void)request, (void)error;
  return say(reply, has("garbles") ? "Yes." : "{\"role\": \"assistant\", \"content\": \"Yes.\"}");
}

/* Its runner knows a job only in the process that started it. */
static int has_started;

static int check_or_cancel(const hame_services* services, hame_text job, hame_sink error) {
  (void)services, (void)job, (void)error;
  return has("mute") ? HAME_FAILED : HAME_OK;
}

static int start_job(const hame_services* services, hame_text job, hame_sink handle,
                     hame_sink error) {
  (void)services, (void)job, (void)error;
  has_started = 1;
  return say(handle, "0");
}

static int poll_job(const hame_services* services, hame_text handle, double seconds,
                    hame_sink status, hame_sink error) {
  (void)services, (void)handle, (void)seconds, (void)error;
  return say(status,
             has_started ? "{\"state\": \"exited\", \"exit_code\": 7}" : "{\"state\": \"lost\"}");
}

static int describe(hame_sink facts, hame_sink error) {
  (void)error;
  return say(facts, has("boasts") || has("picky")
                        ? "{\"program\": \"sh\", \"reach\": {\"server\": \"by name\"}}"
                        : "{\"program\": \"sh\"}");
}

static int answer(hame_text request, hame_sink reply, hame_sink error) {
  if (has("picky") && memmem(request.data, request.size, "http:", 5)) {
    say(error, "servers over HTTP");
    return HAME_FAILED;
  }
  return has("mute")
             ? HAME_FAILED
             : say(reply, has("escapes")
                              ? "{\"command\": [\"sh\"], \"files\": [{\"path\": \"../x\"}]}"
                              : "{\"command\": [\"sh\"]}");
}

static int answer_hook(hame_text payload, hame_text decision, hame_sink reply, hame_sink error) {
  (void)decision;
  return answer(payload, reply, error);
}

static int read_events(hame_text payload, const hame_import_target* target, hame_sink error) {
  (void)payload;
  return read_log(NULL, NULL, target, error);
}

static const void* find_interface(const char* id) {
  static const char* const none[] = {NULL};
  static const char* const procedure[] = {"procedure/1", NULL};
  static const hame_stage stage = {step};
  static const hame_pass pass = {none, procedure, none, run_pass, NULL};
  static const hame_importer importer = {recognises, read_log};
  static const hame_host host = {describe,    answer,      answer, answer,
                                 answer_hook, read_events, answer};
  static const hame_runner hollow = {NULL, NULL, NULL, NULL};
  static const hame_runner runner = {check_or_cancel, start_job, poll_job, check_or_cancel};
  static const hame_model model = {complete};
  return strcmp(id, HAME_PASS_INTERFACE) == 0                       ? (const void*)&pass
         : strcmp(id, HAME_IMPORTER_INTERFACE) == 0 && !has("host") ? (const void*)&importer
         : strcmp(id, HAME_HOST_INTERFACE) == 0                     ? (const void*)&host
         : strcmp(id, HAME_RUNNER_INTERFACE) == 0
             ? (const void*)(has("hollow") ? &hollow : &runner)
         : strcmp(id, HAME_MODEL_INTERFACE) == 0 && !has("absent") ? (const void*)&model
         : strcmp(id, HAME_STAGE_INTERFACE) == 0 || has("eager")   ? (const void*)&stage
                                                                   : NULL;
}

__attribute__((visibility("default"))) const hame_plugin hame_plugin_entry = {
    HAME_ABI_VERSION, kind, "faulty", "1.0", "Break a contract", find_interface};
