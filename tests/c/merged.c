/* Merged processes, from a prefix and directly. */
#include "check.h"

static void check_choices(placet_merged *merged) {
  placet_prefix_solver *solver;
  placet_answers *answers;
  placet_indexes *inputs;
  placet_properties *properties = placet_properties_new();

  CHECK(placet_merged_event_count(merged) == 6 && placet_merged_condition_count(merged) == 10);
  OK(placet_merged_conditions, merged, PLACET_PREFIX_PRESET, 0, &inputs);
  CHECK(placet_indexes_count(inputs) == 1 && placet_merged_is_initial(merged, placet_indexes_items(inputs)[0]));
  CHECK(placet_merged_depth(merged, 9) == 1 && placet_merged_depth(merged, 10) == 0);
  placet_indexes_free(inputs);

  OK(placet_merged_solver, merged, &solver);
  placet_merged_free(merged);
  OK(placet_properties_add, properties, PLACET_PROPERTY_DEADLOCK);
  OK(placet_prefix_solver_check, solver, properties, NULL, &answers);
  CHECK(placet_trace_length(placet_answer_witness(placet_answers_get(answers, 0))) == 3);
  placet_answers_free(answers);
  placet_properties_free(properties);
  placet_prefix_solver_free(solver);
}

int main(void) {
  placet_net *net;
  placet_unfolder *unfolder;
  placet_prefix *prefix;
  placet_merged *merged;

  OK(placet_net_read_file, placet_cstr("examples/nets/choices.pn"), NULL, NULL, &net);
  OK(placet_unfolder_new, net, &unfolder);
  OK(placet_unfolder_unfold, unfolder, NULL, &prefix);
  OK(placet_prefix_merge, prefix, NULL, &merged);
  CHECK(placet_prefix_event_count(prefix) == 14 && !placet_merged_is_direct(merged));
  check_choices(merged);
  OK(placet_unfolder_merge, unfolder, true, NULL, &merged);
  CHECK(placet_merged_is_direct(merged));
  check_choices(merged);
  placet_prefix_free(prefix);
  placet_unfolder_free(unfolder);
  placet_net_free(net);
  return 0;
}
