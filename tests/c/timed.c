/* Timed nets from C: building, exact measures, simulation, traces and plots. */
#include "check.h"

#define S placet_cstr

static bool take_text(placet_text *text, const char *expected) {
  bool same = same_text(placet_text_str(text), expected);
  placet_text_free(text);
  return same;
}

static bool take_svg(placet_text *text) {
  bool is_svg = memcmp(placet_text_str(text).ptr, "<svg", 4) == 0;
  placet_text_free(text);
  return is_svg;
}

static void protocol_has_its_known_measures(void) {
  placet_reader *reader = placet_reader_new();
  placet_net *net;
  placet_graph *graph;
  placet_decisions *decisions;
  placet_performance *performance;
  placet_picture *picture;
  placet_indexes *fired;
  placet_text *text;
  size_t t7, transition, source, target;
  uint64_t count;
  double value;
  OK(placet_reader_define_time, reader, S("timeout"), S("1/60 min"));
  OK(placet_net_read_file, S("examples/nets/protocol-timeout.pn"), reader, NULL, &net);
  CHECK(placet_net_find_transition(net, S("t7"), &t7));
  OK(placet_net_timing, net, t7, PLACET_TIMING_FIRING, &value, &text);
  CHECK(value == 13.5 && take_text(text, "27/2"));

  OK(placet_timed_graph, net, NULL, &graph);
  CHECK(placet_graph_state_count(graph) == 18 && placet_graph_edge_count(graph) == 20);
  OK(placet_graph_delay, graph, 1, &value, NULL);
  OK(placet_graph_probability, graph, 2, NULL, &text);
  CHECK(value == 1 && take_text(text, "1/20"));
  OK(placet_graph_firings, graph, 1, 0, &transition, &count, &value, NULL);
  CHECK(placet_graph_firings_count(graph, 1) == 1 && transition == 1 && count == 1 && value == 1);
  OK(placet_graph_clock, graph, 2, 2, &value, NULL);
  CHECK(value == 1000 && placet_graph_clock(graph, 2, t7, NULL, NULL, NULL) == PLACET_ERROR_NOT_ENABLED);

  OK(placet_decisions_of_graph, graph, NULL, &decisions);
  placet_graph_free(graph);
  placet_net_free(net);
  CHECK(placet_decisions_decision_count(decisions) == 2);
  CHECK(placet_decisions_node_count(decisions) == 3 && placet_decisions_edge_count(decisions) == 5);
  OK(placet_decisions_edge, decisions, 2, &source, &target);
  OK(placet_decisions_delay, decisions, 2, NULL, &text);
  OK(placet_decisions_probability, decisions, 2, &value, NULL);
  OK(placet_decisions_firings, decisions, 2, &fired);
  CHECK(source == 1 && target == 2 && take_text(text, "601/5") && value == 0.95);
  CHECK(placet_indexes_count(fired) == 2);
  CHECK(placet_decisions_delay(decisions, 5, &value, NULL, NULL) != PLACET_OK);

  OK(placet_decisions_solve, decisions, PLACET_PRECISION_AUTOMATIC, NULL, &performance);
  OK(placet_performance_measure, performance, PLACET_MEASURE_THROUGHPUT, t7, NULL, &text);
  CHECK(take_text(text, "1805/632922") && !placet_performance_residual(performance, NULL));
  placet_performance_free(performance);
  OK(placet_decisions_solve, decisions, PLACET_PRECISION_APPROXIMATE, NULL, &performance);
  OK(placet_performance_measure, performance, PLACET_MEASURE_THROUGHPUT, t7, &value, &text);
  CHECK(text == NULL && value > 0.002851 && value < 0.002852);
  CHECK(placet_performance_residual(performance, &value) && value < 1e-12);

  OK(placet_picture_of_decisions, decisions, &picture);
  placet_decisions_free(decisions);
  OK(placet_picture_svg, picture, NULL, &text);
  CHECK(take_svg(text));
  placet_picture_free(picture);
  placet_performance_free(performance);
  placet_indexes_free(fired);
  placet_reader_free(reader);
}

/* `tick` takes `firing` and counts to three. */
static placet_status counter(const char *firing, placet_net **net) {
  placet_builder *builder = placet_builder_new();
  size_t go, tick;
  OK(placet_builder_add_place, builder, S("go"), 1, &go);
  OK(placet_builder_add_transition, builder, S("tick"), &tick);
  OK(placet_builder_add_arc, builder, PLACET_ARC_INPUT, go, tick, 1);
  OK(placet_builder_add_arc, builder, PLACET_ARC_OUTPUT, go, tick, 1);
  OK(placet_builder_set_times, builder, tick, S(""), S(firing), S(""));
  OK(placet_builder_add_variable, builder, S("n"), 0);
  OK(placet_builder_add_array, builder, S("most"), (int64_t[]){3}, 1);
  OK(placet_builder_set_guard, builder, tick, S("n<most[0]"));
  OK(placet_builder_set_action, builder, tick, S("n := n + 1"));
  placet_status status = placet_builder_build(builder, net, NULL);
  placet_builder_free(builder);
  return status;
}

static void variables_count(const placet_net *net) {
  placet_graph *graph;
  placet_decisions *decisions;
  placet_performance *performance;
  placet_variable variable;
  placet_text *text;
  uint64_t marking[] = {1};
  int64_t values[] = {2, 3};
  size_t node;
  OK(placet_net_variable, net, 1, &variable);
  CHECK(same_text(variable.name, "most") && variable.offset == 1 && variable.is_array);
  OK(placet_net_guard, net, 0, &text);
  CHECK(take_text(text, "n < most[0]") && placet_net_value_count(net) == 2);
  OK(placet_net_fire_with, net, 0, marking, 1, values, 2);
  CHECK(placet_net_fire_with(net, 0, marking, 1, values, 2, NULL) == PLACET_ERROR_NOT_ENABLED);

  OK(placet_interpreted_graph, net, NULL, &graph);
  OK(placet_graph_values, graph, 1, values, 2);
  CHECK(placet_graph_state_count(graph) == 4 && values[0] == 1);
  OK(placet_decisions_of_net, net, NULL, &decisions);
  OK(placet_decisions_solve, decisions, PLACET_PRECISION_EXACT, NULL, &performance);
  OK(placet_performance_measure, performance, PLACET_MEASURE_DEAD_TIME, 0, NULL, &text);
  OK(placet_performance_dead_node, performance, 0, &node);
  OK(placet_decisions_marking, decisions, node, marking, 1);
  CHECK(take_text(text, "6000") && placet_performance_dead_count(performance) == 1);
  placet_performance_free(performance);
  placet_decisions_free(decisions);
  placet_graph_free(graph);
}

typedef struct {
  char bytes[4096];
  size_t len, room;
} buffer;

static int32_t append(void *user, const uint8_t *bytes, size_t len) {
  buffer *to = user;
  if (to->len + len > to->room) return 1;
  memcpy(to->bytes + to->len, bytes, len);
  to->len += len;
  return PLACET_OK;
}

static void a_run_steps_streams_and_reloads(const placet_net *net) {
  placet_simulator *simulator;
  placet_simulation *run;
  placet_statistics *statistics;
  placet_recording *recording;
  placet_plot *plot;
  placet_text *text;
  placet_event event;
  placet_estimate estimate;
  uint64_t dead;
  OK(placet_simulator_new, net, &simulator);
  OK(placet_simulator_set_until_time, simulator, S("10 sec"));
  OK(placet_simulator_set_replications, simulator, 4, 0.9);
  OK(placet_simulator_start, simulator, &run);
  do OK(placet_simulation_step, run, &event);
  while (event.kind != PLACET_EVENT_NONE);
  CHECK(placet_simulation_is_dead(run) && placet_simulation_values(run)[0] == 3);
  placet_simulation_free(run);

  buffer trace = {{0}, 0, 0};
  placet_output_callbacks sink = {sizeof sink, &trace, NULL, append};
  CHECK(placet_simulator_run_traced(simulator, PLACET_TRACE_CSV, &sink, NULL, &statistics, NULL) ==
        PLACET_ERROR_CALLBACK);
  trace.room = sizeof trace.bytes;
  OK(placet_simulator_run_traced, simulator, PLACET_TRACE_JSON_LINES, &sink, NULL, &statistics);
  OK(placet_statistics_measure, statistics, PLACET_MEASURE_UTILISATION, 0, &estimate);
  CHECK(estimate.mean == 0.6 && estimate.margin == 0);
  CHECK(placet_statistics_runs(statistics, &dead, NULL) == 4 && dead == 4);
  placet_statistics_free(statistics);
  placet_simulator_free(simulator);

  OK(placet_recording_read_bytes, net, ((placet_str){trace.bytes, trace.len}), NULL, &recording);
  OK(placet_recording_event, recording, 5, &event);
  CHECK(event.kind == PLACET_EVENT_END && event.time == 6000);
  OK(placet_recording_animate, recording, 10, 0.5, NULL, &text);
  CHECK(take_svg(text));
  OK(placet_plot_of_firings, recording, &plot);
  placet_recording_free(recording);
  OK(placet_plot_set_window, plot, 0, 5000);
  OK(placet_plot_svg, plot, NULL, &text);
  CHECK(take_svg(text));
  placet_plot_free(plot);

  double x[] = {1, 2};
  OK(placet_plot_of_curves, S("x"), S("y"), &plot);
  OK(placet_plot_add_curve, plot, S("line"), x, x, 2);
  OK(placet_plot_svg, plot, NULL, &text);
  CHECK(take_svg(text));
  placet_plot_free(plot);
}

int main(void) {
  placet_net *net;
  protocol_has_its_known_measures();
  CHECK(counter("2 weeks", &net) != PLACET_OK && counter("-2", &net) != PLACET_OK);
  CHECK(counter("2 sec", &net) == PLACET_OK);
  variables_count(net);
  a_run_steps_streams_and_reloads(net);
  placet_net_free(net);
  return 0;
}
