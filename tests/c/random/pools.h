/* Random numbers, and the handles and memory that the calls so far have left. */

enum { POOL = 6, MOST_SCRATCH = 1024 };

static uint64_t seed;
static void *owned[KIND_COUNT][POOL];
static const void *lent[KIND_COUNT];
static void *scratches[MOST_SCRATCH];
static size_t scratch_count;

static uint64_t below(uint64_t limit) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (seed >> 33) % limit;
}

static bool one_in(uint64_t odds) { return below(odds) == 0; }

#define ONE_OF(items) (items)[below(sizeof(items) / sizeof *(items))]

/* Memory for one call, of the exact size so that Valgrind sees any overrun. */
static void *scratch(size_t bytes) {
  CHECK(scratch_count < MOST_SCRATCH);
  return scratches[scratch_count++] = malloc(bytes);
}

static void free_scratch(void) {
  while (scratch_count > 0) free(scratches[--scratch_count]);
}

/* What a handle lends ends when it changes, and nothing here knows which handle that is. */
static void end_loans(void) { memset(lent, 0, sizeof lent); }

static void lend(enum kind kind, const void *handle) { lent[kind] = handle; }

static void own(enum kind kind, void *handle) {
  void **slot = &owned[kind][below(POOL)];
  if (handle && *slot) {
    end_loans();
    release(kind, *slot);
  }
  if (handle) *slot = handle;
}

static void **occupied(enum kind kind) {
  size_t at = below(POOL);
  for (size_t tries = one_in(30) ? 0 : POOL; tries > 0; tries--, at = (at + 1) % POOL) {
    if (owned[kind][at]) return &owned[kind][at];
  }
  static void *none;
  return &none;
}

static const void *lent_or_owned(enum kind kind) {
  const void *handle = *occupied(kind);
  return lent[kind] && (!handle || one_in(2)) ? lent[kind] : handle;
}

static void *to_change(enum kind kind) {
  end_loans();
  return *occupied(kind);
}

static void *to_free(enum kind kind) {
  void **slot = occupied(kind), *handle = one_in(3) ? *slot : NULL;
  if (handle) {
    end_loans();
    *slot = NULL;
  }
  return handle;
}

static void free_everything(void) {
  end_loans();
  for (size_t slot = 0; slot < KIND_COUNT * POOL; slot++) {
    void **handle = &owned[slot % KIND_COUNT][slot / KIND_COUNT];
    if (*handle) release((enum kind)(slot % KIND_COUNT), *handle);
    *handle = NULL;
  }
}
