/* Makes random sequences of calls to every function of the header, which tests/abi/calls.py lists.
 * Usage: random SCRATCH_FOLDER [SEED [CALLS]]. */
#include <math.h>

#include "../check.h"

#define KINDS
#include "calls.inc"
#undef KINDS

#include "pools.h"

#include "arguments.h"
#include "callbacks.h"

struct call {
  const char *name;
  bool (*succeeds)(void);
};

static const char *current;

/* No argument, however bad, may reach a failed check inside the library. */
static placet_status judged(placet_status status, placet_error **error) {
  CHECK(!error || placet_error_status(*error) == status);
  if (status == PLACET_ERROR_INTERNAL) {
    placet_str message = placet_error_message(error ? *error : NULL);
    fprintf(stderr, "%s: %.*s\n", current, (int)message.len, message.ptr);
    exit(1);
  }
  return status;
}

#include "calls.inc"

enum { FUNCTIONS = sizeof CALLS / sizeof *CALLS };

int main(int argc, char **argv) {
  static bool succeeded[FUNCTIONS];
  CHECK(argc > 1);
  snprintf(written_path, sizeof written_path, "%s/written.pnml", argv[1]);
  seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1984;
  unsigned long calls = argc > 3 ? strtoul(argv[3], NULL, 10) : 60000, reached = 0;
  for (unsigned long made = 0; made < calls; made++) {
    size_t choice = below(FUNCTIONS);
    current = CALLS[choice].name;
    if (CALLS[choice].succeeds() && !succeeded[choice]) {
      succeeded[choice] = true;
      reached++;
    }
    free_scratch();
  }
  free_everything();
  printf("%lu of %d functions succeeded at least once\n", reached, FUNCTIONS);
  /* Refusing every call would also pass the checks above. */
  CHECK(reached > FUNCTIONS * 3 / 4);
  return 0;
}
