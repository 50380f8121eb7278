/* Counts a net's states and looks for a deadlock.
 * Usage: explore [NET]; the default is the dining philosophers. */
#include <stdio.h>

#include "placet.h"

#define TEXT(s) (int)(s).len, (s).ptr

static void print_trace(const placet_net *net, const placet_trace *trace) {
  const size_t *steps = placet_trace_steps(trace);
  for (size_t i = 0; i < placet_trace_length(trace); i++) {
    printf(" %.*s", TEXT(placet_net_transition_name(net, steps[i])));
  }
  putchar('\n');
}

int main(int argc, char **argv) {
  const char *path = argc > 1 ? argv[1] : "examples/nets/philosophers.pn";
  placet_budget *budget = placet_budget_new();
  placet_properties *properties = placet_properties_new();
  placet_net *net = NULL;
  placet_explorer *explorer = NULL;
  placet_summary *summary = NULL;
  placet_answers *answers = NULL;
  placet_error *error = NULL;

  /* PLACET_OK is 0, so the chain ends at the first failure. */
  bool failed = placet_budget_set_time_limit(budget, 60, &error) ||
                placet_net_read_file(placet_cstr(path), NULL, budget, &net, &error) ||
                placet_explorer_new(net, &explorer, &error) ||
                placet_explorer_count(explorer, budget, &summary, &error) ||
                placet_properties_add(properties, PLACET_PROPERTY_DEADLOCK, &error) ||
                placet_explorer_check(explorer, properties, budget, &answers, &error);

  if (failed) {
    fprintf(stderr, "%.*s\n", TEXT(placet_error_message(error)));
  } else {
    bool complete = placet_summary_outcome(summary) == PLACET_OUTCOME_COMPLETE;
    printf("%s%.*s states\n", complete ? "" : "at least ", TEXT(placet_summary_states(summary)));
    const placet_answer *deadlock = placet_answers_get(answers, 0);
    switch (placet_answer_verdict(deadlock)) {
    case PLACET_VERDICT_TRUE:
      printf("deadlock after:");
      print_trace(net, placet_answer_witness(deadlock));
      break;
    case PLACET_VERDICT_FALSE:
      puts("no deadlock");
      break;
    case PLACET_VERDICT_UNKNOWN:
      printf("unknown, because %.*s\n", TEXT(placet_answer_reason(deadlock)));
      break;
    }
  }

  placet_error_free(error);
  placet_answers_free(answers);
  placet_summary_free(summary);
  placet_explorer_free(explorer);
  placet_net_free(net);
  placet_properties_free(properties);
  placet_budget_free(budget);
  return failed;
}
