/* Callbacks that fail, stop and give nonsense at random. Each `user` is a block of memory, so that
 * Valgrind sees a `destroy` that is called twice or never. */

/* A table that is sometimes from an older header, and so ends early. */
#define ANY_TABLE(type, ...)                                                                  \
  static const type *any_##type(void) {                                                       \
    type whole = {.size = sizeof whole, .user = malloc(1), .destroy = free, __VA_ARGS__};     \
    if (one_in(10)) whole.size -= sizeof(void *) * below(sizeof whole / sizeof(void *) - 2); \
    return memcpy(scratch(whole.size), &whole, whole.size);                                   \
  }

static int32_t any_status(void) {
  static const int32_t FAILURES[] = {PLACET_STOPPED, PLACET_ERROR_IO, PLACET_ERROR_OVERFLOW, -7};
  return one_in(40) ? ONE_OF(FAILURES) : PLACET_OK;
}

static void read_text(placet_str text) {
  for (size_t i = 0; i < text.len; i++) CHECK(text.ptr[i] != '\xff');
}

static int32_t on_report(void *user, placet_str unit, uint64_t done, uint64_t memory) {
  return read_text(unit), any_status();
}
ANY_TABLE(placet_progress_callbacks, .report = on_report)

static int32_t on_answer(void *user, size_t index, const placet_answer *answer) {
  return read_text(placet_answer_technique(answer)), any_status();
}
ANY_TABLE(placet_answer_callbacks, .decided = on_answer)

static int32_t on_bytes(void *user, const uint8_t *bytes, size_t len) { return any_status(); }
ANY_TABLE(placet_output_callbacks, .write = on_bytes)

static int32_t on_state(void *user, const placet_state *state) {
  placet_trace *trace = NULL;
  size_t transition;
  placet_state_enabled(state, any_size_t(), &transition, NULL);
  placet_state_trace(state, &trace, NULL);
  own(KIND_placet_trace, trace);
  return any_status();
}
ANY_TABLE(placet_visitor, .visit = on_state)

static int32_t on_model_state(void *user, const placet_model_state *state) {
  placet_model_path *path = NULL;
  placet_model_state_path(state, &path, NULL);
  own(KIND_placet_model_path, path);
  return any_status();
}
ANY_TABLE(placet_model_visitor, .visit = on_model_state)

static int32_t encode(void *user, const uint64_t *marking, size_t places, uint8_t *code, size_t *place) {
  for (size_t i = 0; i < places; i++) code[i % 32] = (uint8_t)marking[i];
  *place = any_size_t();
  return any_status();
}

static int32_t decode(void *user, const uint8_t *code, uint64_t *marking, size_t places) {
  for (size_t i = 0; i < places; i++) marking[i] = code[i % 32];
  return any_status();
}
ANY_TABLE(placet_encoding_callbacks, .code_size = 32, .encode = encode, .decode = decode)

static int32_t on_successor(void *context, size_t group, const uint64_t *next) { return any_status(); }
static placet_emit any_emit(void) { return one_in(20) ? NULL : on_successor; }
static int32_t start(void *user, uint64_t *state) { return state[1] = 1, any_status(); }
static bool depends(void *user, size_t group, size_t slot) { return !one_in(9); }
static placet_str naming(void *user, size_t index) { return placet_cstr(one_in(2) ? "\xff" : "name"); }

static int32_t step(void *user, size_t group, const uint64_t *state, placet_emit emit, void *context) {
  uint64_t next[2] = {state[0], state[1]};
  next[group] = one_in(50) ? any_uint64_t() : (next[group] + 1) % 3;
  int32_t status = emit(context, group, one_in(90) ? NULL : next);
  if (one_in(50)) emit(context, group, next);
  return status ? status : any_status();
}
static int32_t label(void *user, size_t index, const uint64_t *state, bool *holds) {
  return *holds = state[index] == 1, any_status();
}
ANY_TABLE(placet_model_callbacks, .slot_count = 2, .group_count = below(3), .initial_state = start,
          .successors = step, .slot_name = naming, .group_name = naming, .reads = depends, .writes = depends,
          .label_count = below(3), .label = label, .label_name = naming, .label_reads = depends, .is_guard = depends)

static int32_t any_set(void **out) {
  int32_t status = any_status();
  if (status == PLACET_OK) *out = malloc(1);
  return status;
}

static int32_t begin(void *user, size_t variables) { return any_status(); }
static void discard(void *user, void *set) { free(set); }
static int32_t represent(void *user, const placet_regions *regions, void **out) { return any_set(out); }
static int32_t unite(void *user, void **set, const void *other) { return any_status(); }
static int32_t combine(void *user, const void *left, const void *right, void **out) { return any_set(out); }
static bool is_empty(void *user, const void *set) { return one_in(2); }

static int32_t pre(void *user, const placet_rule *rules, size_t count, const void *set, void **out) {
  return any_set(out);
}

static int32_t list(void *user, const void *set, size_t limit, placet_regions *out) {
  placet_bound bound = any_placet_bound();
  placet_regions_add(out, (placet_region){&bound, 1}, NULL);
  return any_status();
}

static placet_set_size measure(void *user, const void *set) {
  return (placet_set_size){any_uint64_t(), any_uint64_t(), any_size_t()};
}
ANY_TABLE(placet_set_callbacks, .unit = {"bytes", 5}, .begin = begin, .release = discard, .represent = represent,
          .unite = unite, .intersect = combine, .difference = combine, .is_empty = is_empty, .pre = pre,
          .regions = list, .measure = measure)
