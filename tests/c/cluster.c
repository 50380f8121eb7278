/* Two processes that search together on the loopback address. */
#define _POSIX_C_SOURCE 200809L
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static void searches(placet_cluster *cluster) {
  placet_net *net;
  placet_model *model;
  placet_summary *summary;
  placet_formula *goal;
  placet_answers *answers;
  placet_properties *questions = placet_properties_new();
  OK(placet_net_read_file, placet_cstr("examples/nets/philosophers.pn"), NULL, NULL, &net);
  OK(placet_model_of_net, net, &model);
  OK(placet_formula_parse, placet_cstr("EF deadlock"), net, &goal);
  OK(placet_properties_add_formula, questions, placet_cstr("deadlock"), goal);

  OK(placet_cluster_count, cluster, net, NULL, &summary);
  CHECK(same_text(placet_summary_states(summary), "26"));
  placet_summary_free(summary);
  OK(placet_cluster_check, cluster, net, questions, NULL, &answers);
  CHECK(placet_answer_verdict(placet_answers_get(answers, 0)) == PLACET_VERDICT_TRUE);
  placet_answers_free(answers);

  OK(placet_cluster_count_model, cluster, model, NULL, &summary);
  CHECK(same_text(placet_summary_states(summary), "26"));
  placet_summary_free(summary);
  OK(placet_cluster_check_model, cluster, model, questions, NULL, &answers);
  CHECK(placet_model_path_length(placet_answer_path(placet_answers_get(answers, 0))) >= 3);
  placet_answers_free(answers);

  placet_properties_free(questions);
  placet_formula_free(goal);
  placet_model_free(model);
  placet_net_free(net);
}

int main(void) {
  char texts[2][32];
  placet_str addresses[2], no_port = placet_cstr("localhost");
  placet_cluster *cluster;
  int status;
  for (int process = 0; process < 2; process++) {
    snprintf(texts[process], sizeof *texts, "127.0.0.1:%d", 10000 + (int)getpid() % 1000 * 2 + process);
    addresses[process] = placet_cstr(texts[process]);
  }
  CHECK(placet_cluster_new(&no_port, 1, 0, &cluster, NULL) == PLACET_ERROR_SYNTAX);
  CHECK(placet_cluster_new(addresses, 2, 2, &cluster, NULL) == PLACET_ERROR_INVALID);

  pid_t child = fork();
  CHECK(child >= 0);
  OK(placet_cluster_new, addresses, 2, child == 0, &cluster);
  OK(placet_cluster_set_threads, cluster, 2);
  OK(placet_cluster_set_model_identity, cluster, placet_cstr("philosophers 3"));
  OK(placet_cluster_set_wait, cluster, 120.0);
  CHECK(placet_cluster_set_checkpoints(cluster, placet_cstr("saved"), -1.0, NULL) == PLACET_ERROR_INVALID);
  searches(cluster);
  placet_cluster_free(cluster);
  CHECK(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
  return 0;
}
