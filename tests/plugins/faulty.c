/* A plugin of every kind, with one fault. Both come from its file's name: KIND-FAULT.so. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hame/abi/host.h>
#include <hame/abi/pass.h>
#include <hame/abi/runner.h>
#include <hame/abi/stage.h>

static const char* file_name = "";
static char kind[16];

static int has(const char* fault) {
  return strstr(file_name, fault) != NULL;
}

static int say(hame_sink sink, const char* text) {
  sink.write(sink.self, (hame_text){text, strlen(text)});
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
  return say(next, has("endless")   ? "{\"prompt\": \"Again.\"}"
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
  (void)services, (void)path, (void)target, (void)error;
  return HAME_OK;
}

static int describe(hame_sink facts, hame_sink error) {
  (void)error;
  return say(facts, has("boasts") ? "{\"program\": \"sh\", \"reach\": {\"server\": \"by name\"}}"
                                  : "{\"program\": \"sh\"}");
}

static int answer(hame_text request, hame_sink reply, hame_sink error) {
  (void)request, (void)error;
  return say(reply, has("escapes") ? "{\"command\": [\"sh\"], \"files\": [{\"path\": \"../x\"}]}"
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
  static const hame_runner runner = {NULL, NULL, NULL, NULL};
  return strcmp(id, HAME_PASS_INTERFACE) == 0                       ? (const void*)&pass
         : strcmp(id, HAME_IMPORTER_INTERFACE) == 0 && !has("host") ? (const void*)&importer
         : strcmp(id, HAME_HOST_INTERFACE) == 0                     ? (const void*)&host
         : strcmp(id, HAME_RUNNER_INTERFACE) == 0                   ? (const void*)&runner
         : strcmp(id, HAME_STAGE_INTERFACE) == 0 || has("eager")    ? (const void*)&stage
                                                                    : NULL;
}

__attribute__((visibility("default"))) const hame_plugin hame_plugin_entry = {
    HAME_ABI_VERSION, kind, "faulty", "1.0", "Break a contract", find_interface};
