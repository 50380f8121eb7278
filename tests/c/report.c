/* Results as text and JSON, traces as text, and sweeps. */
#include "check.h"

static bool holds(placet_str text, const char *part) {
  for (size_t at = 0, len = strlen(part); at + len <= text.len; at++) {
    if (memcmp(text.ptr + at, part, len) == 0) return true;
  }
  return false;
}

static placet_net *read_net(const char *text) {
  placet_net *net;
  OK(placet_net_read_bytes, placet_cstr(text), NULL, NULL, &net);
  return net;
}

static void answers_and_traces(void) {
  placet_net *net = read_net("pl i (1)\ntr {pay bill} i -> m\ntr ship m -> o\n"), *other = read_net("t: a -> b\n<a>");
  placet_properties *properties = placet_properties_new();
  placet_checker *checker;
  placet_answers *answers;
  placet_report *report;
  OK(placet_properties_add, properties, PLACET_PROPERTY_DEADLOCK);
  OK(placet_checker_new, net, &checker);
  OK(placet_checker_check, checker, properties, NULL, NULL, &answers);
  CHECK(placet_report_of_answers(other, properties, answers, &report, NULL) == PLACET_ERROR_INVALID);
  OK(placet_report_of_answers, net, properties, answers, &report);
  CHECK(placet_report_is_answered(report));
  CHECK(same_text(placet_report_text(report), "deadlock: true\n  witness: \"pay bill\" ship"));
  CHECK(holds(placet_report_json(report), "\"verdict\":\"true\",\"witness\":[\"pay bill\",\"ship\"]"));

  placet_text *text;
  placet_trace *again;
  OK(placet_trace_text, placet_answer_witness(placet_answers_get(answers, 0)), net, &text);
  OK(placet_trace_parse, placet_text_str(text), net, &again);
  CHECK(placet_trace_length(again) == 2 && placet_trace_steps(again)[1] == 1);

  placet_trace_free(again);
  placet_text_free(text);
  placet_report_free(report);
  placet_answers_free(answers);
  placet_checker_free(checker);
  placet_properties_free(properties);
  placet_net_free(other);
  placet_net_free(net);
}

static void sweeps(void) {
  placet_str measure = placet_cstr("throughput:t");
  placet_sweep *sweep;
  placet_report *report;
  placet_plot *plot;
  placet_text *svg;
  OK(placet_sweep_run, placet_cstr("for d=1 { t: p -> (0, d, 1) p }\n<p>"), NULL, placet_cstr("d=2..4"), &measure, 1,
     PLACET_PRECISION_EXACT, NULL, &sweep);
  OK(placet_report_of_sweep, sweep, &report);
  OK(placet_plot_of_sweep, sweep, &plot);
  placet_sweep_free(sweep);
  OK(placet_plot_svg, plot, NULL, &svg);
  CHECK(holds(placet_report_json(report), "{\"value\":\"4\",\"measures\":{\"throughput:t\":\"1/4\"}"));
  CHECK(holds(placet_text_str(svg), "throughput per ms"));
  placet_text_free(svg);
  placet_plot_free(plot);
  placet_report_free(report);
}

static int32_t count_lines(void *lines, const uint8_t *bytes, size_t len) {
  *(int *)lines += bytes[len - 1] == '\n';
  return PLACET_OK;
}

static void contest_lines(void) {
  int lines = 0;
  placet_output_callbacks output = {sizeof output, &lines, NULL, count_lines};
  placet_report *report;
  OK(placet_report_of_examination, placet_cstr("tests/c/contest"), placet_cstr("StateSpace"), 1, &output, NULL, &report);
  CHECK(lines == 4 && holds(placet_report_text(report), "STATE_SPACE STATES 2 TECHNIQUES"));
  placet_report_free(report);
  OK(placet_report_of_certified_examination, placet_cstr("tests/c/contest"), placet_cstr("OneSafe"), 1, NULL, NULL, &report);
  CHECK(holds(placet_report_text(report), "FORMULA OneSafe TRUE"));
  placet_report_free(report);
}

int main(void) {
  answers_and_traces();
  sweeps();
  contest_lines();
  return 0;
}
