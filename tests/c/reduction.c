/* Labels and final markings, a reduction, and the searches that need no handle. */
#include "check.h"

enum { STEPS = 5 };

/* One token passes along a chain, whose second step is silent. */
static placet_net *chain(void) {
  placet_builder *builder = placet_builder_new();
  placet_net *net;
  size_t place, transition;
  OK(placet_builder_add_place, builder, placet_cstr("start"), 1, &place);
  for (char name[] = "a"; name[0] < 'a' + STEPS; name[0]++) {
    OK(placet_builder_add_transition, builder, placet_cstr(name), &transition);
    OK(placet_builder_add_arc, builder, PLACET_ARC_INPUT, place, transition, 1);
    OK(placet_builder_add_place, builder, placet_cstr(name), 0, &place);
    OK(placet_builder_add_arc, builder, PLACET_ARC_OUTPUT, place, transition, 1);
  }
  const uint64_t end[STEPS + 1] = {[STEPS] = 1};
  OK(placet_builder_add_final_marking, builder, end, STEPS + 1);
  OK(placet_builder_set_name, builder, placet_cstr("chain"));
  OK(placet_builder_set_place_label, builder, 0, placet_cstr("New"));
  OK(placet_builder_set_transition_label, builder, 0, placet_cstr("Open"));
  OK(placet_builder_set_silent, builder, 1);
  OK(placet_builder_build, builder, &net);
  placet_builder_free(builder);
  return net;
}

static void expect_whole_chain(placet_answers *answers) {
  CHECK(placet_trace_length(placet_answer_witness(placet_answers_get(answers, 0))) == STEPS);
  placet_answers_free(answers);
}

int main(void) {
  placet_net *net = chain(), *small;
  uint64_t end[STEPS + 1];
  OK(placet_net_final_marking, net, 0, end, STEPS + 1);
  CHECK(placet_net_final_marking_count(net) == 1 && end[0] == 0 && end[STEPS] == 1);
  CHECK(same_text(placet_net_name(net), "chain") && same_text(placet_net_place_label(net, 0), "New"));
  CHECK(same_text(placet_net_transition_label(net, 0), "Open"));
  CHECK(placet_net_is_silent(net, 1) && !placet_net_is_silent(net, 0));

  placet_properties *deadlock = placet_properties_new(), *reduced;
  placet_answers *answers, *lifted;
  placet_reduction *reduction;
  OK(placet_properties_add, deadlock, PLACET_PROPERTY_DEADLOCK);
  OK(placet_walker_check, net, 7, deadlock, NULL, &answers);
  expect_whole_chain(answers);

  OK(placet_reduction_new, net, deadlock, NULL, &reduction);
  OK(placet_reduction_net, reduction, &small);
  OK(placet_reduction_properties, reduction, &reduced);
  CHECK(placet_net_place_count(small) < placet_net_place_count(net));
  OK(placet_guided_search_check, small, reduced, NULL, &answers);
  OK(placet_reduction_lift, reduction, answers, &lifted);
  expect_whole_chain(lifted);

  placet_answers_free(answers);
  placet_reduction_free(reduction);
  placet_properties_free(reduced);
  placet_properties_free(deadlock);
  placet_net_free(small);
  placet_net_free(net);
  return 0;
}
