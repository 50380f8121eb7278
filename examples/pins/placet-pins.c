/* A language module that lets LTSmin search any net that placet reads. docs/next-state.md says how
 * to build and run it. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <ltsmin/dlopen-api.h>
#include <ltsmin/ltsmin-standard.h>
#include <ltsmin/pins-util.h>

#include "placet.h"

/* One call for successors. LTSmin's slots are `int`, and placet's have 64 bits. */
typedef struct {
  size_t slots;
  TransitionCB deliver;
  void *context;
  int count;
} request;

/* PINS has no way to return an error. */
static void require(placet_status status, placet_error **error) {
  if (status != PLACET_OK) {
    placet_str message = placet_error_message(*error);
    fprintf(stderr, "placet: %.*s\n", (int)message.len, message.ptr);
    ltsmin_abort(LTSMIN_EXIT_FAILURE);
  }
}

#define MUST(function, ...)                             \
  do {                                                  \
    placet_error *error_ = NULL;                        \
    require(function(__VA_ARGS__, &error_), &error_);   \
  } while (0)

static void narrow(const uint64_t *wide, int *state, size_t slots) {
  for (size_t slot = 0; slot < slots; slot++) {
    int64_t value = (int64_t)wide[slot];
    if (value < INT_MIN || value > INT_MAX) {
      fputs("placet: a value does not fit LTSmin's slots\n", stderr);
      ltsmin_abort(LTSMIN_EXIT_FAILURE);
    }
    state[slot] = (int)value;
  }
}

static int32_t forward(void *context, size_t group, const uint64_t *next) {
  request *asked = context;
  int state[asked->slots + 1], action = (int)group;
  transition_info_t step = GB_TI(&action, (int)group);
  narrow(next, state, asked->slots);
  asked->deliver(asked->context, &step, state, NULL);
  asked->count++;
  return PLACET_OK;
}

/* The successors by one group, or by all if `group` is negative. */
static int next_by_group(model_t self, int group, int *source, TransitionCB deliver, void *context) {
  const placet_model *model = GBgetContext(self);
  request asked = {placet_model_slot_count(model), deliver, context, 0};
  uint64_t state[asked.slots + 1];
  for (size_t slot = 0; slot < asked.slots; slot++) state[slot] = (uint64_t)(int64_t)source[slot];
  if (group < 0) {
    MUST(placet_model_all_successors, model, state, asked.slots, forward, &asked);
  } else {
    MUST(placet_model_successors, model, (size_t)group, state, asked.slots, forward, &asked);
  }
  return asked.count;
}

static int next_by_all(model_t self, int *source, TransitionCB deliver, void *context) {
  return next_by_group(self, -1, source, deliver, context);
}

/* A terminated copy of `text`, which is freed. */
static char *terminated(placet_text *text) {
  placet_str lent = placet_text_str(text);
  char *copy = strndup(lent.ptr, lent.len);
  placet_text_free(text);
  return copy;
}

static void declare_names(model_t self, const placet_model *model) {
  lts_type_t type = lts_type_create();
  int number = lts_type_put_type(type, "int", LTStypeSInt32, NULL);
  int action = lts_type_put_type(type, LTSMIN_EDGE_TYPE_ACTION_PREFIX, LTStypeEnum, NULL);
  placet_text *text;
  lts_type_set_state_length(type, (int)placet_model_slot_count(model));
  for (size_t slot = 0; slot < placet_model_slot_count(model); slot++) {
    MUST(placet_model_slot_name, model, slot, &text);
    char *name = terminated(text);
    lts_type_set_state_name(type, (int)slot, name);
    lts_type_set_state_typeno(type, (int)slot, number);
    free(name);
  }
  lts_type_set_edge_label_count(type, 1);
  lts_type_set_edge_label_name(type, 0, LTSMIN_EDGE_TYPE_ACTION_PREFIX);
  lts_type_set_edge_label_typeno(type, 0, action);
  lts_type_validate(type);
  GBsetLTStype(self, type);
  for (size_t group = 0; group < placet_model_group_count(model); group++) {
    MUST(placet_model_group_name, model, group, &text);
    char *name = terminated(text);
    pins_chunk_put_at(self, action, chunk_str(name), (int)group);
    free(name);
  }
}

static matrix_t *new_matrix(size_t rows, size_t columns) {
  matrix_t *matrix = malloc(sizeof *matrix);
  dm_create(matrix, (int)rows, (int)columns);
  return matrix;
}

static void mark(matrix_t *own, matrix_t *combined, size_t group, placet_indexes *slots) {
  for (size_t i = 0; i < placet_indexes_count(slots); i++) {
    dm_set(own, (int)group, (int)placet_indexes_items(slots)[i]);
    dm_set(combined, (int)group, (int)placet_indexes_items(slots)[i]);
  }
  placet_indexes_free(slots);
}

static void declare_dependencies(model_t self, const placet_model *model) {
  size_t groups = placet_model_group_count(model), slots = placet_model_slot_count(model);
  matrix_t *reads = new_matrix(groups, slots), *writes = new_matrix(groups, slots);
  matrix_t *combined = new_matrix(groups, slots);
  for (size_t group = 0; group < groups; group++) {
    placet_indexes *some;
    MUST(placet_model_reads, model, group, &some);
    mark(reads, combined, group, some);
    MUST(placet_model_writes, model, group, &some);
    mark(writes, combined, group, some);
  }
  GBsetDMInfo(self, combined);
  GBsetDMInfoRead(self, reads);
  GBsetDMInfoMustWrite(self, writes);
  GBsetStateLabelInfo(self, new_matrix(0, slots));
}

static void load(model_t self, const char *path) {
  placet_net *net;
  placet_model *model;
  MUST(placet_net_read_file, placet_cstr(path), NULL, NULL, &net);
  MUST(placet_model_of_net, net, &model);
  placet_net_free(net);
  GBsetContext(self, model);
  declare_names(self, model);
  declare_dependencies(self, model);

  size_t slots = placet_model_slot_count(model);
  uint64_t wide[slots + 1];
  int initial[slots + 1];
  MUST(placet_model_initial_state, model, wide, slots);
  narrow(wide, initial, slots);
  GBsetInitialState(self, initial);
  GBsetNextStateLong(self, next_by_group);
  GBsetNextStateAll(self, next_by_all);
}

char pins_plugin_name[] = "placet";
loader_record_t pins_loaders[] = {{"pnml", load}, {"pn", load},     {"net", load},
                                  {"lola", load}, {"ll_net", load}, {NULL, NULL}};
