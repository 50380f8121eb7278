/* The next-state interface in both directions. */
#include "check.h"

/* Passes each call on to another model, as a host's own callbacks would answer it. */
static int32_t initial_state(void *inner, uint64_t *state) {
  return placet_model_initial_state(inner, state, placet_model_slot_count(inner), NULL);
}

static int32_t successors(void *inner, size_t group, const uint64_t *state, placet_emit emit, void *context) {
  return placet_model_successors(inner, group, state, placet_model_slot_count(inner), emit, context, NULL);
}

static void destroy(void *inner) { placet_model_free(inner); }
static bool never(void *inner, size_t group, size_t slot) { return !inner && group == slot; }

static placet_model *philosophers(void) {
  placet_net *net;
  placet_model *model;
  OK(placet_net_read_file, placet_cstr("examples/nets/philosophers.pn"), NULL, NULL, &net);
  OK(placet_model_of_net, net, &model);
  placet_net_free(net);
  return model;
}

static placet_model *hosted(bool (*writes)(void *, size_t, size_t)) {
  placet_model *inner = philosophers(), *outer;
  placet_model_callbacks table = {.size = sizeof table, .user = inner, .destroy = destroy,
                                  .slot_count = placet_model_slot_count(inner),
                                  .group_count = placet_model_group_count(inner),
                                  .initial_state = initial_state, .successors = successors, .writes = writes};
  OK(placet_model_new, &table, &outer);
  return outer;
}

static int32_t count_two(void *count, size_t group, const uint64_t *next) {
  CHECK(next && group < 15);
  return ++*(int *)count == 2 ? PLACET_STOPPED : PLACET_OK;
}

static void gives_a_net_to_a_host(void) {
  placet_model *model = philosophers();
  placet_text *name;
  placet_indexes *written;
  uint64_t state[15];
  int count = 0;
  OK(placet_model_initial_state, model, state, 15);
  OK(placet_model_all_successors, model, state, 15, count_two, &count);
  CHECK(count == 2);
  CHECK(placet_model_successors(model, 15, state, 15, count_two, &count, NULL) == PLACET_ERROR_INVALID);
  OK(placet_model_group_name, model, 0, &name);
  OK(placet_model_writes, model, 0, &written);
  CHECK(same_text(placet_text_str(name), "take_first_left_fork0") && placet_indexes_count(written) == 4);
  OK(placet_model_check, model, NULL);
  placet_indexes_free(written);
  placet_text_free(name);
  placet_model_free(model);
}

static int32_t until_deadlock(void *path, const placet_model_state *state) {
  if (placet_model_state_successor_count(state) > 0) return PLACET_OK;
  OK(placet_model_state_path, state, path);
  return PLACET_STOPPED;
}

static void searches_a_hosts_model(void) {
  placet_model *model = hosted(NULL);
  placet_model_explorer *explorer;
  placet_summary *summary;
  placet_model_path *path = NULL;
  placet_model_visitor visitor = {.size = sizeof visitor, .user = &path, .visit = until_deadlock};
  OK(placet_model_explorer_new, model, &explorer);
  placet_model_free(model);
  OK(placet_model_explorer_count, explorer, NULL, &summary);
  CHECK(same_text(placet_summary_states(summary), "26") && same_text(placet_summary_deadlocks(summary), "1"));
  placet_summary_free(summary);
  OK(placet_model_explorer_visit, explorer, &visitor, NULL, &summary);
  CHECK(placet_model_path_length(path) == 3 && placet_model_path_state(path, 3) && !placet_model_path_state(path, 4));
  placet_summary_free(summary);
  placet_model_path_free(path);
  placet_model_explorer_free(explorer);

  model = hosted(never);
  CHECK(placet_model_check(model, NULL, NULL) == PLACET_ERROR_CALLBACK);
  placet_model_free(model);
}

int main(void) {
  gives_a_net_to_a_host();
  searches_a_hosts_model();
  return 0;
}
