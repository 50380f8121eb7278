/* The front door. */
#include "check.h"

static int32_t note_deadlock(void *user, size_t index, const placet_answer *answer) {
  *(bool *)user = index == 0 && placet_answer_witness(answer) != NULL;
  return PLACET_OK;
}

/* The table names every engine. */
static void reach_each_engine(const placet_net *net, const placet_properties *deadlock) {
  size_t decided = 0;
  for (size_t index = 0; index < placet_engine_count(); index++) {
    placet_answers *answers;
    OK(placet_engine_check, placet_engine_name(index), net, deadlock, NULL, &answers);
    placet_verdict verdict = placet_answer_verdict(placet_answers_get(answers, 0));
    CHECK(verdict != PLACET_VERDICT_FALSE && placet_engine_summary(index).len > 0);
    decided += verdict == PLACET_VERDICT_TRUE;
    placet_answers_free(answers);
  }
  CHECK(decided >= 5);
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
  OK(placet_checker_set_threads, checker, 2);
  placet_str chosen[] = {placet_cstr("symbolic"), placet_cstr("walks")};
  OK(placet_checker_set_engines, checker, chosen, 2);
  OK(placet_checker_keep_space, checker, NULL, &summary);
  CHECK(same_text(placet_summary_deadlocks(summary), "1"));
  OK(placet_properties_add, properties, PLACET_PROPERTY_DEADLOCK);
  uint32_t kind;
  OK(placet_properties_kind, properties, 0, &kind);
  CHECK(kind == PLACET_PROPERTY_FORMULA);
  reach_each_engine(net, properties);
  placet_net_free(net);
  OK(placet_checker_check, checker, properties, &callbacks, NULL, &answers);
  CHECK(heard && placet_answer_verdict(placet_answers_get(answers, 0)) == PLACET_VERDICT_TRUE);
  CHECK(same_text(placet_answer_technique(placet_answers_get(answers, 0)), "decision diagrams"));

  placet_answers_free(answers);
  placet_properties_free(properties);
  placet_summary_free(summary);
  placet_checker_free(checker);
  return 0;
}
