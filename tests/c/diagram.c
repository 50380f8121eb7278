/* Counts the 2^70 markings of 70 switches, and finds the way to their deadlock. */
#include "check.h"

enum { SWITCHES = 70 };

int main(void) {
  placet_builder *builder = placet_builder_new();
  size_t order[SWITCHES], flip;
  for (int i = 0; i < SWITCHES; i++) {
    char name[16];
    snprintf(name, sizeof name, "s%d", i);
    OK(placet_builder_add_place, builder, placet_cstr(name), 1, &order[i]);
    OK(placet_builder_add_transition, builder, placet_cstr(name), &flip);
    OK(placet_builder_add_arc, builder, PLACET_ARC_INPUT, order[i], flip, 1);
  }
  placet_net *net;
  placet_symbolic *engine;
  OK(placet_builder_build, builder, &net);
  OK(placet_symbolic_new, net, &engine);
  placet_builder_free(builder);
  placet_net_free(net);

  placet_summary *counts = NULL;
  OK(placet_symbolic_set_order, engine, order, SWITCHES - 1);
  CHECK(placet_symbolic_count(engine, NULL, &counts, NULL) != PLACET_OK && !counts);
  OK(placet_symbolic_set_order, engine, order, SWITCHES);
  OK(placet_symbolic_count, engine, NULL, &counts);
  CHECK(same_text(placet_summary_states(counts), "1180591620717411303424"));
  CHECK(same_text(placet_summary_deadlocks(counts), "1"));
  CHECK(same_text(placet_summary_max_per_marking(counts), "70"));
  CHECK(placet_summary_nodes(counts) >= SWITCHES);
  placet_summary_free(counts);

  placet_properties *properties = placet_properties_new();
  OK(placet_properties_add, properties, PLACET_PROPERTY_DEADLOCK);
  for (int witnesses = 0; witnesses < 2; witnesses++) {
    placet_answers *answers;
    OK(placet_symbolic_set_witnesses, engine, witnesses);
    OK(placet_symbolic_check, engine, properties, NULL, &answers);
    const placet_answer *answer = placet_answers_get(answers, 0);
    CHECK(placet_answer_verdict(answer) == PLACET_VERDICT_TRUE);
    CHECK(placet_trace_length(placet_answer_witness(answer)) == (witnesses ? SWITCHES : 0));
    placet_answers_free(answers);
  }
  CHECK(placet_symbolic_count(NULL, NULL, &counts, NULL) != PLACET_OK);
  placet_properties_free(properties);
  placet_symbolic_free(engine);
  return 0;
}
