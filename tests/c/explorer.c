/* The builder, firing, the explorer and its callbacks. */
#include "check.h"

/* `left` starts with the tokens, and `move` turns each into `gain` tokens in `right`. */
static placet_net *mover(uint64_t tokens, uint64_t gain, bool consumes) {
  placet_builder *builder = placet_builder_new();
  placet_net *net;
  size_t left, right, move;
  OK(placet_builder_add_place, builder, placet_cstr("left"), tokens, &left);
  OK(placet_builder_add_place, builder, placet_cstr("right"), 0, &right);
  OK(placet_builder_add_transition, builder, placet_cstr("move"), &move);
  OK(placet_builder_add_arc, builder, consumes ? PLACET_ARC_INPUT : PLACET_ARC_READ, left, move, 1);
  OK(placet_builder_add_arc, builder, PLACET_ARC_OUTPUT, right, move, gain);
  CHECK(placet_builder_add_arc(builder, PLACET_ARC_INPUT, 2, move, 1, NULL) == PLACET_ERROR_INVALID);
  CHECK(placet_builder_add_arc(builder, 99, left, move, 1, NULL) == PLACET_ERROR_INVALID);
  OK(placet_builder_build, builder, &net);
  placet_builder_free(builder);
  return net;
}

/* The net is freed at once: the explorer keeps what it needs. */
static placet_explorer *explorer_of(placet_net *net) {
  placet_explorer *explorer;
  OK(placet_explorer_new, net, &explorer);
  placet_net_free(net);
  return explorer;
}

static void fires_and_replays(void) {
  placet_net *net = mover(1, 2, true);
  uint64_t marking[2];
  size_t steps[] = {0};
  OK(placet_net_replay, net, steps, 1, marking, 2);
  CHECK(placet_net_fire(net, 0, marking, 2, NULL) == PLACET_ERROR_NOT_ENABLED);
  CHECK(marking[0] == 0 && marking[1] == 2);
  CHECK(placet_net_fire(net, 0, marking, 1, NULL) == PLACET_ERROR_INVALID);
  CHECK(placet_net_fire(NULL, 0, marking, 2, NULL) == PLACET_ERROR_INVALID);
  CHECK(same_text(placet_net_place_name(net, 1), "right") && placet_net_place_name(net, 2).len == 0);
  placet_net_free(net);
}

static void counts_and_overflows(void) {
  placet_explorer *explorer = explorer_of(mover(100, 3, true));
  placet_summary *summary = NULL;
  placet_error *error = NULL;
  size_t place;
  OK(placet_explorer_set_encoding, explorer, PLACET_ENCODING_BYTE);
  CHECK(placet_explorer_count(explorer, NULL, &summary, &error) == PLACET_ERROR_OVERFLOW && !summary);
  CHECK(placet_error_place(error, &place) && place == 1);
  CHECK(placet_trace_length(placet_error_trace(error)) == 86);
  placet_error_free(error);
  OK(placet_explorer_set_encoding, explorer, PLACET_ENCODING_TREE);
  OK(placet_explorer_set_order, explorer, PLACET_SEARCH_DEPTH_FIRST);
  OK(placet_explorer_set_threads, explorer, 2);
  OK(placet_explorer_count, explorer, NULL, &summary);
  CHECK(same_text(placet_summary_states(summary), "101") && placet_summary_max_in_place(summary) == 300);
  placet_summary_free(summary);
  placet_explorer_free(explorer);
}

static void finds_a_pump_or_stops(void) {
  placet_explorer *explorer = explorer_of(mover(1, 1, false));
  placet_budget *budget = placet_budget_new();
  placet_summary *summary;
  OK(placet_explorer_count, explorer, budget, &summary);
  CHECK(placet_summary_outcome(summary) == PLACET_OUTCOME_UNBOUNDED);
  CHECK(placet_summary_growing_count(summary) == 1 && placet_summary_growing(summary)[0] == 1);
  CHECK(placet_trace_loop_start(placet_summary_pump(summary), NULL));
  placet_summary_free(summary);
  OK(placet_explorer_set_assume_bounded, explorer, true);
  OK(placet_budget_set_state_limit, budget, 50);
  OK(placet_explorer_count, explorer, budget, &summary);
  CHECK(placet_summary_stop(summary) == PLACET_STOP_STATES);
  placet_summary_free(summary);
  placet_budget_cancel(budget);
  OK(placet_explorer_count, explorer, budget, &summary);
  CHECK(placet_summary_stop(summary) == PLACET_STOP_CANCELLED);
  placet_summary_free(summary);
  placet_budget_free(budget);
  placet_explorer_free(explorer);
}

static void count_call(void *user) { ++*(int *)user; }

static int32_t stop_at_three(void *user, const placet_state *state) {
  count_call(user);
  return placet_state_marking(state)[1] == 3 ? PLACET_STOPPED : PLACET_OK;
}

static void visits(void) {
  placet_explorer *explorer = explorer_of(mover(9, 1, true));
  placet_summary *summary;
  int calls = 0;
  placet_visitor visitor = {sizeof visitor, &calls, count_call, stop_at_three, 0};
  OK(placet_explorer_visit, explorer, &visitor, NULL, &summary);
  CHECK(calls == 4 + 1 && placet_summary_stop(summary) == PLACET_STOP_CANCELLED);
  placet_summary_free(summary);
  placet_explorer_free(explorer);
}

static int32_t encode(void *user, const uint64_t *marking, size_t places, uint8_t *code, size_t *place) {
  (void)user;
  for (*place = 0; *place < places; ++*place) {
    if (marking[*place] > 255) return PLACET_ERROR_OVERFLOW;
    code[*place] = (uint8_t)marking[*place];
  }
  return PLACET_OK;
}

static int32_t decode(void *user, const uint8_t *code, uint64_t *marking, size_t places) {
  (void)user;
  for (size_t i = 0; i < places; i++) marking[i] = code[i];
  return PLACET_OK;
}

static void uses_its_own_encoding_to_check(void) {
  int destroyed = 0;
  placet_encoding_callbacks callbacks = {sizeof callbacks, &destroyed, count_call, 2, encode, decode, 1};
  placet_net *net = mover(9, 2, true);
  placet_encoding *encoding;
  OK(placet_encoding_new, &callbacks, &encoding);
  OK(placet_encoding_check, encoding, net, NULL);
  placet_explorer *explorer = explorer_of(net);
  OK(placet_explorer_set_custom_encoding, explorer, encoding);
  placet_encoding_free(encoding);

  size_t right = 1;
  int64_t weight = 1;
  placet_formula *full, *reachable;
  placet_properties *properties = placet_properties_new();
  placet_answers *answers;
  OK(placet_formula_sum, &right, &weight, 1, 7, INT64_MAX, &full);
  const placet_formula *operands[] = {full};
  OK(placet_formula_apply, PLACET_OP_EF, operands, 1, &reachable);
  OK(placet_properties_add_formula, properties, placet_cstr("full"), reachable);
  OK(placet_properties_add_bound, properties, placet_cstr("most"), &right, 1);
  OK(placet_explorer_check, explorer, properties, NULL, &answers);
  CHECK(placet_trace_length(placet_answer_witness(placet_answers_get(answers, 0))) == 4);
  CHECK(same_text(placet_answer_value(placet_answers_get(answers, 1)), "18"));
  CHECK(placet_answers_get(answers, 2) == NULL && destroyed == 0);
  placet_answers_free(answers);
  placet_properties_free(properties);
  placet_formula_free(reachable);
  placet_formula_free(full);
  placet_explorer_free(explorer);
  CHECK(destroyed == 1);
}

int main(void) {
  fires_and_replays();
  counts_and_overflows();
  finds_a_pump_or_stops();
  visits();
  uses_its_own_encoding_to_check();
  return 0;
}
