/* Diagnosis, from whole sequences and one label at a time. */
#include "check.h"

int main(void) {
  placet_net *net;
  placet_diagnoser *diagnoser;
  placet_monitor *monitor;
  placet_diagnosis *diagnosis;
  placet_diagnosability *shows;
  const size_t faults[] = {3, 6}, sensors[] = {7, 9}, dry = 4;
  placet_str labels[2];
  labels[0] = placet_cstr("dry"), labels[1] = placet_cstr("open");

  OK(placet_net_read_file, placet_cstr("examples/nets/valve.pn"), NULL, NULL, &net);
  OK(placet_diagnoser_new, net, faults, 2, &diagnoser);
  placet_net_free(net);

  OK(placet_diagnoser_diagnose, diagnoser, labels, NULL, 2, NULL, &diagnosis);
  CHECK(placet_diagnosis_explained(diagnosis) == PLACET_VERDICT_FALSE);
  placet_diagnosis_free(diagnosis);
  OK(placet_diagnoser_diagnose, diagnoser, labels, sensors, 2, NULL, &diagnosis);
  CHECK(placet_diagnosis_count(diagnosis) == 2 && placet_diagnosis_fault(diagnosis, 1) == 6);
  CHECK(placet_diagnosis_status(diagnosis, 0) == PLACET_FAULT_CERTAIN);
  CHECK(placet_diagnosis_status(diagnosis, 1) == PLACET_FAULT_POSSIBLE);
  CHECK(placet_trace_length(placet_diagnosis_run(diagnosis, 1, true)) == 4);
  CHECK(placet_trace_length(placet_diagnosis_run(diagnosis, 1, false)) == 3);
  placet_diagnosis_free(diagnosis);

  OK(placet_diagnoser_diagnosability, diagnoser, NULL, &shows);
  CHECK(placet_diagnosability_verdict(shows, 0) == PLACET_VERDICT_TRUE && !placet_diagnosability_run(shows, 0, true));
  CHECK(placet_diagnosability_verdict(shows, 1) == PLACET_VERDICT_FALSE && placet_diagnosability_run(shows, 1, true));
  placet_diagnosability_free(shows);

  OK(placet_diagnoser_set_hidden, diagnoser, &dry, 1);
  OK(placet_monitor_new, diagnoser, &monitor);
  placet_diagnoser_free(diagnoser);
  OK(placet_monitor_observe, monitor, 0, labels[1]);
  OK(placet_monitor_observe, monitor, 0, labels[1]);
  OK(placet_monitor_diagnosis, monitor, false, NULL, &diagnosis);
  CHECK(placet_diagnosis_status(diagnosis, 0) == PLACET_FAULT_CERTAIN && !placet_diagnosis_explanation(diagnosis));
  placet_diagnosis_free(diagnosis);
  OK(placet_monitor_observe, monitor, 0, labels[0]);
  OK(placet_monitor_diagnosis, monitor, true, NULL, &diagnosis);
  CHECK(same_text(placet_diagnosis_unknown_label(diagnosis), "dry"));
  placet_diagnosis_free(diagnosis);
  placet_monitor_free(monitor);
  return 0;
}
