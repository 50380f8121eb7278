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

static void widen(const int *state, uint64_t *wide, size_t slots) {
  for (size_t slot = 0; slot < slots; slot++) wide[slot] = (uint64_t)(int64_t)state[slot];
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
  widen(source, state, asked.slots);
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

/* LTSmin's state labels are placet's labels, which are its guards, and then one for each group,
 * which holds where all of the group's guards do. */
static int label_value(model_t self, int label, const uint64_t *state) {
  const placet_model *model = GBgetContext(self);
  int guards = (int)placet_model_label_count(model);
  bool holds = true;
  if (label < guards) {
    MUST(placet_model_label, model, (size_t)label, state, placet_model_slot_count(model), &holds);
    return holds;
  }
  const guard_t *own = GBgetGuard(self, label - guards);
  for (int i = 0; i < own->count && holds; i++) holds = label_value(self, own->guard[i], state);
  return holds;
}

static int one_label(model_t self, int label, int *source) {
  size_t slots = placet_model_slot_count(GBgetContext(self));
  uint64_t state[slots + 1];
  widen(source, state, slots);
  return label_value(self, label, state);
}

static void some_labels(model_t self, sl_group_enum_t which, int *source, int *values) {
  size_t slots = placet_model_slot_count(GBgetContext(self));
  uint64_t state[slots + 1];
  widen(source, state, slots);
  int count = GBgetStateLabelGroupInfo(self, which)->count;
  for (int label = 0; label < count; label++) values[label] = label_value(self, label, state);
}

static void all_labels(model_t self, int *source, int *values) { some_labels(self, GB_SL_ALL, source, values); }

/* A terminated copy of `text`, which is freed. */
static char *terminated(placet_text *text) {
  placet_str lent = placet_text_str(text);
  char *copy = strndup(lent.ptr, lent.len);
  placet_text_free(text);
  return copy;
}

static void name_labels(lts_type_t type, const placet_model *model) {
  size_t guards = placet_model_label_count(model), groups = placet_model_group_count(model);
  int truth = lts_type_put_type(type, LTSMIN_LABEL_TYPE_GUARD_PREFIX, LTStypeBool, NULL);
  lts_type_set_state_label_count(type, (int)(guards + groups));
  for (size_t label = 0; label < guards + groups; label++) {
    placet_text *text = NULL;
    if (label >= guards) MUST(placet_model_group_name, model, label - guards, &text);
    placet_str group = placet_text_str(text);
    char *name = malloc(group.len + 32);
    if (text) {
      sprintf(name, "enabled_%.*s", (int)group.len, group.ptr);
    } else {
      sprintf(name, LTSMIN_LABEL_TYPE_GUARD_PREFIX "_%zu", label);
    }
    lts_type_set_state_label_name(type, (int)label, name);
    lts_type_set_state_label_typeno(type, (int)label, truth);
    placet_text_free(text);
    free(name);
  }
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
  name_labels(type, model);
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
  GBsetDMInfoMayWrite(self, writes);
}

/* The first `count` labels. LTSmin looks at the first entry even if there is none. */
static sl_group_t *first_labels(size_t count) {
  sl_group_t *labels = calloc(1, sizeof *labels + (count + 1) * sizeof(int));
  for (; labels->count < (int)count; labels->count++) labels->sl_idx[labels->count] = labels->count;
  return labels;
}

/* From these and the dependencies, LTSmin derives what its partial-order reduction needs. */
static void declare_guards(model_t self, const placet_model *model) {
  size_t guards = placet_model_label_count(model), groups = placet_model_group_count(model);
  matrix_t *reads = new_matrix(guards + groups, placet_model_slot_count(model));
  guard_t **by_group = calloc(groups + 1, sizeof *by_group);
  placet_indexes *slots, *own;
  for (size_t guard = 0; guard < guards; guard++) {
    MUST(placet_model_label_reads, model, guard, &slots);
    mark(reads, reads, guard, slots);
  }
  for (size_t group = 0; group < groups; group++) {
    MUST(placet_model_guards, model, group, &own);
    by_group[group] = calloc(1, sizeof(guard_t) + placet_indexes_count(own) * sizeof(int));
    by_group[group]->count = (int)placet_indexes_count(own);
    for (size_t i = 0; i < placet_indexes_count(own); i++) {
      by_group[group]->guard[i] = (int)placet_indexes_items(own)[i];
      MUST(placet_model_label_reads, model, placet_indexes_items(own)[i], &slots);
      mark(reads, reads, guards + group, slots);
    }
    placet_indexes_free(own);
  }
  GBsetStateLabelInfo(self, reads);
  GBsetStateLabelGroupInfo(self, GB_SL_ALL, first_labels(guards + groups));
  GBsetStateLabelGroupInfo(self, GB_SL_GUARDS, first_labels(guards));
  GBsetGuardsInfo(self, by_group);
  GBsetStateLabelLong(self, one_label);
  GBsetStateLabelsGroup(self, some_labels);
  GBsetStateLabelsAll(self, all_labels);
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
  declare_guards(self, model);

  size_t slots = placet_model_slot_count(model);
  uint64_t wide[slots + 1];
  int initial[slots + 1];
  MUST(placet_model_initial_state, model, wide, slots);
  narrow(wide, initial, slots);
  GBsetInitialState(self, initial);
  GBsetNextStateLong(self, next_by_group);
  GBsetActionsLong(self, next_by_group);
  GBsetNextStateAll(self, next_by_all);
}

char pins_plugin_name[] = "placet";
loader_record_t pins_loaders[] = {{"pnml", load}, {"pn", load},     {"net", load},
                                  {"lola", load}, {"ll_net", load}, {NULL, NULL}};
