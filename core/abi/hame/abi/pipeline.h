/* A request to the pass manager. All of it is borrowed for the call of `run_pipeline`. */
#ifndef HAME_ABI_PIPELINE_H
#define HAME_ABI_PIPELINE_H

#include <hame/abi/values.h>

typedef struct hame_pipeline_input {
  const char* artifact;
  hame_text bytes; /* aligned for the artifact's type */
} hame_pipeline_input;

typedef struct hame_pipeline_output {
  const char* artifact;
  hame_sink bytes; /* written once, after the last pass */
} hame_pipeline_output;

typedef struct hame_pipeline {
  /* Each list ends with NULL. */
  const char* const* passes;
  const char* const* options;    /* PASS.KEY=VALUE */
  const char* const* dump_after; /* passes whose artifacts go to `dumps` */

  const hame_pipeline_input* inputs;
  size_t input_count;
  const hame_pipeline_output* outputs;
  size_t output_count;

  hame_values* values;
  hame_text mask; /* as in hame_pass_context */

  hame_sink dumps;
  hame_sink timings; /* a line for each pass: its name, a space, its seconds */

  int check_only; /* if non-zero, the pipeline is checked and not run */
} hame_pipeline;

#endif
