/* The front door. */
#include "check.h"

static int32_t note_deadlock(void *user, size_t index, const placet_answer *answer) {
  *(bool *)user = index == 0 && placet_answer_witness(answer) != NULL;
  return PLACET_OK;
}

int main(void) {
  placet_net *net;
  placet_checker *checker;
  placet_summary *summary;
  placet_answers *answers;
  placet_properties *properties = placet_properties_new();
  bool heard = false;
  placet_answer_callbacks callbacks = {sizeof callbacks, &heard, NULL, note_deadlock};

  OK(placet_net_read_file, placet_cstr("examples/nets/philosophers.pn"), NULL, NULL, &net);
  OK(placet_checker_new, net, &checker);
  placet_net_free(net);
  OK(placet_checker_set_threads, checker, 2);
  OK(placet_checker_count, checker, NULL, &summary);
  CHECK(same_text(placet_summary_deadlocks(summary), "1"));
  OK(placet_properties_add, properties, PLACET_PROPERTY_DEADLOCK);
  OK(placet_checker_check, checker, properties, &callbacks, NULL, &answers);
  CHECK(heard && placet_answer_verdict(placet_answers_get(answers, 0)) == PLACET_VERDICT_TRUE);

  placet_answers_free(answers);
  placet_properties_free(properties);
  placet_summary_free(summary);
  placet_checker_free(checker);
  return 0;
}
