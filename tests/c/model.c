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

/* A counter that goes 0, 1, 2 and back, by group 0. Group 1 does nothing. */
static int32_t from_zero(void *user, uint64_t *state) { return *state = user != NULL, PLACET_OK; }

static int32_t tick(void *user, size_t group, const uint64_t *state, placet_emit emit, void *context) {
  uint64_t next = group == 0 && !user ? (*state + 1) % 3 : *state;
  return emit(context, group, &next);
}

static int32_t is_top(void *user, size_t label, const uint64_t *state, bool *holds) {
  return *holds = !user && label == 0 && *state == 2, PLACET_OK;
}

static void checks_a_hosts_model(void) {
  placet_model_callbacks table = {.size = sizeof table, .slot_count = 1, .group_count = 2, .initial_state = from_zero,
                                  .successors = tick, .label_count = 1, .label = is_top};
  placet_model *model;
  placet_model_checker *checker;
  placet_net *names;
  placet_formula *never_top;
  placet_ltl *often_top;
  placet_answers *answers;
  placet_step_table *steps;
  placet_properties *questions = placet_properties_new();
  size_t start;
  OK(placet_model_new, &table, &model);
  OK(placet_model_checker_new, model, &checker);
  OK(placet_model_checker_names, checker, &names);
  OK(placet_formula_parse, placet_cstr("AG !label0"), names, &never_top);
  OK(placet_ltl_parse, placet_cstr("G F label0"), names, &often_top);
  OK(placet_properties_add_formula, questions, placet_cstr("never"), never_top);
  OK(placet_properties_add_ltl, questions, placet_cstr("often"), often_top);

  OK(placet_model_checker_check, checker, questions, NULL, &answers);
  const placet_model_path *to_top = placet_answer_path(placet_answers_get(answers, 0));
  CHECK(placet_model_path_length(to_top) == 2 && *placet_model_path_state(to_top, 2) == 2);
  CHECK(placet_model_path_loop_start(placet_answer_path(placet_answers_get(answers, 1)), &start));
  OK(placet_step_table_of_path, model, to_top, &steps);
  CHECK(same_text(placet_step_table_change_name(steps, 1, 0), "slot0") && placet_step_table_change_after(steps, 1, 0) == 2);
  placet_step_table_free(steps);
  placet_answers_free(answers);

  OK(placet_model_checker_set_fairness, checker, 0, PLACET_FAIRNESS_WEAK);
  OK(placet_model_checker_check, checker, questions, NULL, &answers);
  CHECK(placet_answer_verdict(placet_answers_get(answers, 1)) == PLACET_VERDICT_TRUE);
  placet_answers_free(answers);
  placet_properties_free(questions);
  placet_ltl_free(often_top);
  placet_formula_free(never_top);
  placet_net_free(names);
  placet_model_checker_free(checker);
  placet_model_free(model);
}

static void looks_into_a_formula_and_a_run(void) {
  placet_net *net;
  placet_formula *formula, *goal;
  placet_indexes *places, *variables;
  placet_text *bound;
  placet_trace *trace;
  placet_step_table *steps;
  OK(placet_net_read_file, placet_cstr("examples/nets/peterson.pn"), NULL, NULL, &net);
  OK(placet_formula_parse, placet_cstr("EF 2 * idle0 - turn <= 7"), net, &formula);
  CHECK(placet_formula_operator(formula) == PLACET_OP_EF && placet_formula_operand_count(formula) == 1);
  OK(placet_formula_operand, formula, 0, &goal);
  OK(placet_formula_places, goal, &places);
  OK(placet_formula_variables, goal, &variables);
  OK(placet_formula_bound, goal, &bound);
  CHECK(placet_indexes_count(places) == 1 && placet_indexes_items(variables)[0] == 2);
  CHECK(placet_formula_weight(goal, 0) == 2 && placet_formula_weight(goal, 1) == -1 && same_text(placet_text_str(bound), "7"));

  OK(placet_trace_parse, placet_cstr("ask0 (rest1)*"), net, &trace);
  OK(placet_step_table_of_trace, net, trace, &steps);
  CHECK(placet_step_table_length(steps) == 2 && placet_step_table_change_count(steps, 0) == 3);
  CHECK(same_text(placet_step_table_change_name(steps, 0, 2), "flag[0]") && !placet_step_table_change_is_place(steps, 0, 2));
  placet_step_table_free(steps);
  placet_trace_free(trace);
  placet_text_free(bound);
  placet_indexes_free(variables);
  placet_indexes_free(places);
  placet_formula_free(goal);
  placet_formula_free(formula);
  placet_net_free(net);
}

int main(void) {
  checks_a_hosts_model();
  looks_into_a_formula_and_a_run();
  gives_a_net_to_a_host();
  searches_a_hosts_model();
  return 0;
}
