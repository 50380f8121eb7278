/* LTL, built from ids and parsed, with and without fairness. */
#include "check.h"

static placet_answers *answers_for(const placet_net *net, const placet_ltl *formula) {
  placet_checker *checker;
  placet_answers *answers;
  placet_properties *properties = placet_properties_new();
  OK(placet_properties_add_ltl, properties, placet_cstr("served"), formula);
  OK(placet_checker_new, net, &checker);
  OK(placet_checker_check, checker, properties, NULL, NULL, &answers);
  placet_checker_free(checker);
  placet_properties_free(properties);
  return answers;
}

int main(void) {
  placet_net *net, *fair;
  placet_ltl *parsed, *fires, *built, *operand;
  placet_answers *answers;
  placet_text *text;
  const size_t finish = 2;

  OK(placet_net_read_file, placet_cstr("examples/nets/worker.net"), NULL, NULL, &net);
  OK(placet_ltl_fires, &finish, 1, &fires);
  OK(placet_ltl_apply, PLACET_LTL_FINALLY, (const placet_ltl *const *)&fires, 1, &built);
  OK(placet_ltl_text, built, net, &text);
  CHECK(same_text(placet_text_str(text), "F fires(finish)"));
  placet_text_free(text);

  OK(placet_ltl_parse, placet_cstr("working U fires(finish)"), net, &parsed);
  CHECK(placet_ltl_operator(parsed) == PLACET_LTL_UNTIL && placet_ltl_operand_count(parsed) == 2);
  OK(placet_ltl_operand, parsed, 1, &operand);
  CHECK(placet_ltl_names_transition(operand, finish));
  OK(placet_ltl_automaton, parsed, net, NULL, &text);
  CHECK(strncmp(placet_text_str(text).ptr, "HOA: v1\nStates: 2\n", 18) == 0);
  placet_text_free(text);

  answers = answers_for(net, built);
  CHECK(placet_answer_verdict(placet_answers_get(answers, 0)) == PLACET_VERDICT_FALSE);
  CHECK(placet_answer_witness(placet_answers_get(answers, 0)) != NULL);
  placet_answers_free(answers);

  OK(placet_net_with_fairness, net, &finish, 1, PLACET_FAIRNESS_STRONG, &fair);
  answers = answers_for(fair, built);
  CHECK(placet_answer_verdict(placet_answers_get(answers, 0)) == PLACET_VERDICT_TRUE);
  placet_answers_free(answers);

  placet_ltl_free(operand);
  placet_ltl_free(parsed);
  placet_ltl_free(built);
  placet_ltl_free(fires);
  placet_net_free(fair);
  placet_net_free(net);
  return 0;
}
