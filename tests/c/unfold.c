/* Unfolds a net in which one transition reads what another consumes, and questions the prefix. */
#include "check.h"

enum { SHARED, WAITING, SEEN, TAKEN };
enum { LOOK, TAKE };

static placet_net *reader_and_writer(uint64_t tokens) {
  const char *places[] = {"shared", "waiting", "seen", "taken"};
  placet_builder *builder = placet_builder_new();
  placet_net *net;
  size_t id;
  for (size_t place = 0; place < 4; place++)
    OK(placet_builder_add_place, builder, placet_cstr(places[place]), place < SEEN ? tokens : 0, &id);
  OK(placet_builder_add_transition, builder, placet_cstr("look"), &id);
  OK(placet_builder_add_transition, builder, placet_cstr("take"), &id);
  OK(placet_builder_add_arc, builder, PLACET_ARC_READ, SHARED, LOOK, 1);
  OK(placet_builder_add_arc, builder, PLACET_ARC_INPUT, WAITING, LOOK, 1);
  OK(placet_builder_add_arc, builder, PLACET_ARC_OUTPUT, SEEN, LOOK, 1);
  OK(placet_builder_add_arc, builder, PLACET_ARC_INPUT, SHARED, TAKE, 1);
  OK(placet_builder_add_arc, builder, PLACET_ARC_OUTPUT, TAKEN, TAKE, 1);
  OK(placet_builder_build, builder, &net);
  placet_builder_free(builder);
  return net;
}

static placet_prefix *unfold(const placet_net *net, uint32_t arcs) {
  placet_unfolder *unfolder;
  placet_prefix *prefix;
  OK(placet_unfolder_new, net, &unfolder);
  OK(placet_unfolder_set_order, unfolder, PLACET_UNFOLD_ORDER_ERV);
  OK(placet_unfolder_set_loops_as_reads, unfolder, true);
  OK(placet_unfolder_set_arcs, unfolder, arcs);
  CHECK(placet_unfolder_set_arcs(unfolder, 99, NULL) != PLACET_OK);
  OK(placet_unfolder_unfold, unfolder, NULL, &prefix);
  placet_unfolder_free(unfolder);
  return prefix;
}

static void walk(const placet_prefix *prefix) {
  size_t items[4], length, id;
  CHECK(placet_prefix_stop(prefix) == PLACET_STOP_NONE);
  CHECK(placet_prefix_event_count(prefix) == 2 && placet_prefix_condition_count(prefix) == 4);
  CHECK(placet_prefix_history_count(prefix) == 3 && placet_prefix_cutoff_count(prefix) == 0);
  OK(placet_prefix_place, prefix, 0, &id);
  CHECK(id == SHARED && !placet_prefix_producer(prefix, 0, &id));

  OK(placet_prefix_list, prefix, PLACET_PREFIX_CONSUMERS, 0, items, 4, &length);
  size_t take = items[0];
  OK(placet_prefix_transition, prefix, take, &id);
  CHECK(length == 1 && id == TAKE && !placet_prefix_is_cutoff(prefix, take));
  OK(placet_prefix_list, prefix, PLACET_PREFIX_POSTSET, take, items, 4, &length);
  CHECK(length == 1 && placet_prefix_producer(prefix, items[0], &id) && id == take);
  OK(placet_prefix_list, prefix, PLACET_PREFIX_HISTORIES, take, NULL, 0, &length);
  CHECK(length == 2);
  OK(placet_prefix_list, prefix, PLACET_PREFIX_HISTORIES, take, items, 4, &length);
  CHECK(!placet_prefix_is_cutoff_history(prefix, items[1]));
  OK(placet_prefix_list, prefix, PLACET_PREFIX_HISTORY_EVENTS, items[1], items, 4, &length);
  CHECK(length == 2 && items[1] == take);
  OK(placet_prefix_list, prefix, PLACET_PREFIX_CONTEXT, items[0], items, 4, &length);
  CHECK(length == 1 && items[0] == 0);
  CHECK(placet_prefix_list(prefix, PLACET_PREFIX_PRESET, 2, items, 4, &length, NULL) != PLACET_OK);
  CHECK(placet_prefix_transition(NULL, 0, &id, NULL) != PLACET_OK);
}

static void question(placet_prefix_solver *solver, const placet_properties *deadlock) {
  placet_answers *answers;
  placet_formula *dead;
  placet_text *dimacs;
  OK(placet_prefix_solver_check, solver, deadlock, NULL, &answers);
  CHECK(placet_answer_verdict(placet_answers_get(answers, 0)) == PLACET_VERDICT_TRUE);
  const placet_trace *witness = placet_answer_witness(placet_answers_get(answers, 0));
  CHECK(placet_trace_steps(witness)[placet_trace_length(witness) - 1] == TAKE);
  OK(placet_formula_apply, PLACET_OP_DEADLOCK, NULL, 0, &dead);
  OK(placet_prefix_solver_dimacs, solver, dead, NULL, &dimacs);
  CHECK(placet_text_str(dimacs).ptr[0] == 'c');
  placet_text_free(dimacs);
  placet_formula_free(dead);
  placet_answers_free(answers);
}

static void refuse_two_tokens(const placet_properties *deadlock) {
  placet_net *net = reader_and_writer(2);
  placet_unfolder *unfolder;
  placet_prefix *prefix = NULL;
  placet_answers *answers;
  OK(placet_unfolder_new, net, &unfolder);
  placet_net_free(net);
  CHECK(placet_unfolder_unfold(unfolder, NULL, &prefix, NULL) == PLACET_ERROR_UNSUPPORTED && !prefix);
  OK(placet_unfolder_check, unfolder, deadlock, NULL, &answers);
  CHECK(placet_answer_verdict(placet_answers_get(answers, 0)) == PLACET_VERDICT_UNKNOWN);
  placet_answers_free(answers);
  placet_unfolder_free(unfolder);
}

int main(void) {
  placet_net *net = reader_and_writer(1), *plain, *occurrences;
  OK(placet_net_encode_reads, net, PLACET_UNFOLD_ARCS_PLAIN, &plain);
  placet_prefix *prefix = unfold(plain, PLACET_UNFOLD_ARCS_CONTEXTUAL);
  placet_prefix *interleaved = unfold(net, PLACET_UNFOLD_ARCS_PLAIN);
  placet_net_free(net);
  placet_net_free(plain);
  walk(prefix);
  OK(placet_prefix_to_net, interleaved, &occurrences);
  CHECK(placet_net_transition_count(occurrences) == 3);
  placet_net_free(occurrences);
  placet_prefix_free(interleaved);

  placet_properties *deadlock = placet_properties_new();
  placet_prefix_solver *solver;
  OK(placet_properties_add, deadlock, PLACET_PROPERTY_DEADLOCK);
  OK(placet_prefix_solver_new, prefix, &solver);
  placet_prefix_free(prefix);
  question(solver, deadlock);
  placet_prefix_solver_free(solver);
  refuse_two_tokens(deadlock);
  placet_properties_free(deadlock);
  return 0;
}
