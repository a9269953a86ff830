// The entry point that HAME_COMMAND, HAME_PASS and their kin define.
#pragma once

#include <cstring>

#include <hame/abi/plugin.h>

#ifndef HAME_PLUGIN_VERSION
#define HAME_PLUGIN_VERSION "0.1.0"
#endif

#define HAME_PLUGIN_ENTRY(kind, name, summary, find_interface)                              \
  extern "C" __attribute__((visibility("default"))) const hame_plugin hame_plugin_entry = { \
      HAME_ABI_VERSION, kind, name, HAME_PLUGIN_VERSION, summary, find_interface}

#define HAME_PLUGIN(kind, name, summary, interface_id, table)                \
  HAME_PLUGIN_ENTRY(kind, name, summary, [](const char* id) -> const void* { \
    return std::strcmp(id, interface_id) == 0 ? (table) : nullptr;           \
  })
