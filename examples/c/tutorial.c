/* The tutorial's program: can both machines print at once? */
#include <stdio.h>
#include <placet.h>

static bool check(const char *path) {
  placet_net *net = NULL;
  placet_formula *formula = NULL;
  placet_properties *properties = placet_properties_new();
  placet_checker *checker = NULL;
  placet_answers *answers = NULL;
  placet_report *report = NULL;
  placet_error *error = NULL;

  bool failed = placet_net_read_file(placet_cstr(path), NULL, NULL, &net, &error) ||
                placet_formula_parse(placet_cstr("AG !(printing0 && printing1)"), net, &formula, &error) ||
                placet_properties_add_formula(properties, placet_cstr("exclusive"), formula, &error) ||
                placet_checker_new(net, &checker, &error) ||
                placet_checker_check(checker, properties, NULL, NULL, &answers, &error) ||
                placet_report_of_answers(net, properties, answers, &report, &error);
  placet_str text = failed ? placet_error_message(error) : placet_report_text(report);
  printf("%.*s\n", (int)text.len, text.ptr);
  bool is_proved = placet_answer_verdict(placet_answers_get(answers, 0)) == PLACET_VERDICT_TRUE;

  placet_error_free(error);
  placet_report_free(report);
  placet_answers_free(answers);
  placet_checker_free(checker);
  placet_properties_free(properties);
  placet_formula_free(formula);
  placet_net_free(net);
  return is_proved;
}

int main(void) {
  bool first = check("examples/tutorial/look-first.pn");
  bool last = check("examples/tutorial/take-turns.pn");
  return !first && last ? 0 : 1;
}
