/* Invariants, siphons, traps and the state equation. */
#include "check.h"

static size_t how_many(const placet_net *net, uint32_t which) {
  placet_vectors *vectors;
  OK(placet_net_structure, net, which, NULL, &vectors);
  size_t count = placet_vectors_count(vectors);
  placet_vectors_free(vectors);
  return count;
}

int main(void) {
  placet_reader *reader = placet_reader_new();
  placet_net *net;
  OK(placet_reader_set_format, reader, PLACET_FORMAT_PNUT);
  OK(placet_net_read_bytes, placet_cstr("split: whole -> half(2)\njoin: half(2) -> whole\n<whole>"), reader, NULL, &net);
  placet_reader_free(reader);

  placet_vectors *semiflows;
  size_t count;
  OK(placet_net_structure, net, PLACET_STRUCTURE_PLACE_SEMIFLOWS, NULL, &semiflows);
  const placet_weighted_node *terms = placet_vectors_get(semiflows, 0, &count);
  CHECK(count == 2 && terms[0].node == 0 && terms[0].weight == 2 && terms[1].weight == 1);
  CHECK(placet_vectors_get(semiflows, 1, &count) == NULL && count == 0);
  CHECK(placet_net_structure(net, 99, NULL, &semiflows, NULL) != PLACET_OK);
  placet_vectors_free(semiflows);
  CHECK(how_many(net, PLACET_STRUCTURE_TRANSITION_FLOWS) == 1);
  CHECK(how_many(net, PLACET_STRUCTURE_SIPHONS) == 1 && how_many(net, PLACET_STRUCTURE_TRAPS) == 1);

  const size_t places[] = {0, 1, 2};
  placet_indexes *trap;
  CHECK(placet_net_largest_within(net, PLACET_STRUCTURE_TRAPS, places, 3, &trap, NULL) != PLACET_OK);
  OK(placet_net_largest_within, net, PLACET_STRUCTURE_TRAPS, places, 1, &trap);
  CHECK(placet_indexes_count(trap) == 0);
  placet_indexes_free(trap);

  placet_properties *properties = placet_properties_new();
  placet_answers *answers;
  OK(placet_properties_add, properties, PLACET_PROPERTY_DEADLOCK);
  OK(placet_state_equation_check, net, properties, NULL, &answers);
  CHECK(placet_answer_verdict(placet_answers_get(answers, 0)) == PLACET_VERDICT_FALSE);
  placet_answers_free(answers);
  placet_properties_free(properties);
  placet_net_free(net);
  return 0;
}
