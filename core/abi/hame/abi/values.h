/* The table that holds each distinct JSON value once, so that passes share ids and not text. */
#ifndef HAME_ABI_VALUES_H
#define HAME_ABI_VALUES_H

#include <hame/abi/plugin.h>

/* An index into the table. 0 is "no value", which differs from null. */
typedef uint32_t hame_value_id;

enum {
  HAME_VALUE_MISSING,
  HAME_VALUE_NULL,
  HAME_VALUE_BOOLEAN,
  HAME_VALUE_NUMBER,
  HAME_VALUE_STRING,
  HAME_VALUE_ARRAY,
  HAME_VALUE_OBJECT,
  HAME_VALUE_KIND_BITS = 3
};

typedef struct hame_value {
  /* A scalar's text (a string's is unescaped UTF-8), an array's ids, or an object's ids as key,
   * value, key, value. It never moves. */
  const void* data;

  /* The number of bytes or ids, shifted left by HAME_VALUE_KIND_BITS, plus the kind. */
  uint32_t size_and_kind;

  /* Equal values have the same identity: key order does not matter, and 1 equals 1.0. */
  hame_value_id identity;
} hame_value;

/* Append-only, and for one thread at a time. */
typedef struct hame_values {
  const hame_value* values; /* moves when the table grows */
  uint32_t count;

  /* The id of the value with this kind and data (copied), or 0 if the table is full. */
  hame_value_id (*intern)(struct hame_values* self, uint32_t kind, const void* data,
                          uint32_t size);

  /* The id of the value that this JSON text spells, or 0 with the reason in `error`. */
  hame_value_id (*parse)(struct hame_values* self, hame_text json, hame_sink error);

  /* The array or object that a string holds as JSON text, or else `id` itself. */
  hame_value_id (*decode)(struct hame_values* self, hame_value_id id);
} hame_values;

#endif
