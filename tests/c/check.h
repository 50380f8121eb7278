/* Assertions for the C tests. They stay on under NDEBUG. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "placet.h"

#define CHECK(condition)                                                      \
  do {                                                                        \
    if (!(condition)) {                                                       \
      fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                                \
    }                                                                         \
  } while (0)

/* Calls `function` with an error argument added, and requires success. */
#define OK(function, ...)                                                                  \
  do {                                                                                     \
    placet_error *error_ = NULL;                                                           \
    if (function(__VA_ARGS__, &error_) != PLACET_OK) {                                     \
      placet_str message_ = placet_error_message(error_);                                  \
      fprintf(stderr, "%s:%d: %.*s\n", __FILE__, __LINE__, (int)message_.len, message_.ptr); \
      exit(1);                                                                             \
    }                                                                                      \
  } while (0)

static inline bool same_text(placet_str text, const char *expected) {
  return text.len == strlen(expected) && memcmp(text.ptr, expected, text.len) == 0;
}

#endif
