/* A host adapter knows one agent CLI. It reads what it must, and starts and writes nothing.
 * docs/plugins/host.md has its JSON. Every function may be called on any thread.
 *
 * A plugin that reads its host's transcripts also implements the importer's interface. */
#ifndef HAME_ABI_HOST_H
#define HAME_ABI_HOST_H

#include <hame/abi/importer.h>

#define HAME_HOST_INTERFACE "host/1"

typedef struct hame_host {
  /* Its program, where the user's settings and logins are, and what it supports. */
  int (*describe)(hame_sink facts, hame_sink error);

  /* The files and the command line of one run of a session. */
  int (*stage)(hame_text request, hame_sink plan, hame_sink error);

  /* What a run that has ended came to: its answer, its usage, and its failure if any. */
  int (*read_run)(hame_text run, hame_sink outcome, hame_sink error);

  /* One hook payload of the host, as an array of payloads in the shape that harnesses use. */
  int (*read_hook)(hame_text payload, hame_sink payloads, hame_sink error);

  /* What to print so that the host, which sent `payload`, acts on `decision`. */
  int (*answer_hook)(hame_text payload, hame_text decision, hame_sink answer, hame_sink error);
  /* One hook payload of the host, as the canonical events of a capture. The origins do not count.
   */
  int (*read_events)(hame_text payload, const hame_import_target* target, hame_sink error);

  /* The file with which a project sends every payload that a capture needs to a shell command. */
  int (*project_hooks)(hame_text command, hame_sink file, hame_sink error);
} hame_host;

#endif
