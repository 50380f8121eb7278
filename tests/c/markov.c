/* A net with rates: its chain, its simulation and a sweep of two constants. */
#include "check.h"

static bool near(double value, double truth, double margin) { return value - truth <= margin && truth - value <= margin; }

static placet_markov_measures *solved(const placet_markov_analyser *analyser) {
  placet_markov_measures *measures;
  OK(placet_markov_analyser_solve, analyser, NULL, &measures);
  return measures;
}

static void chain(const placet_net *net, const placet_formula *full) {
  placet_markov_analyser *analyser;
  placet_bounded figure;
  placet_text *text;
  uint64_t most;
  size_t vanishing;
  OK(placet_markov_analyser_new, net, &analyser);
  OK(placet_markov_analyser_add_probability, analyser, full);
  OK(placet_markov_analyser_add_distribution, analyser, 1);
  placet_markov_measures *measures = solved(analyser);
  CHECK(placet_markov_measures_states(measures, &vanishing) == 4 && vanishing == 0);
  OK(placet_markov_measures_text, measures, PLACET_MEASURE_PROBABILITY, 0, &text);
  CHECK(same_text(placet_text_str(text), "1/15"));
  OK(placet_markov_measures_most_tokens, measures, 1, &most);
  OK(placet_markov_measures_token_probability, measures, 1, 0, &figure);
  CHECK(most == 3 && near(figure.value, 8.0 / 15, 1e-15) && figure.error == 0);
  CHECK(placet_markov_measures_value(measures, PLACET_MEASURE_MEAN_TIME, 0, &figure, NULL) != PLACET_OK);
  placet_text_free(text);
  placet_markov_measures_free(measures);

  OK(placet_markov_analyser_set_time, analyser, placet_cstr("1 sec"));
  measures = solved(analyser);
  OK(placet_markov_measures_value, measures, PLACET_MEASURE_THROUGHPUT, 1, &figure);
  CHECK(figure.error > 0 && figure.error < 1e-10 && near(figure.value, 14.0 / 15, figure.error + 1e-15));
  placet_markov_measures_free(measures);
  placet_markov_analyser_free(analyser);
}

static void simulation(const placet_net *net, const placet_formula *full) {
  placet_simulator *simulator;
  placet_statistics *statistics;
  placet_estimate time;
  OK(placet_simulator_new, net, &simulator);
  OK(placet_simulator_set_until, simulator, full);
  OK(placet_simulator_set_precision, simulator, 0.1);
  OK(placet_simulator_run, simulator, NULL, &statistics);
  OK(placet_statistics_measure, statistics, PLACET_MEASURE_MEAN_TIME, 0, &time);
  CHECK(time.margin <= 0.1 * time.mean && near(time.mean, 11, 2 * time.margin));
  placet_statistics_free(statistics);
  placet_simulator_free(simulator);
}

int main(void) {
  placet_str text = placet_cstr("for k=3, r=1 { arrive: room -> queue rate r\nserve: queue -> room rate 2\n<room(k)> }");
  placet_str measure = placet_cstr("waiting:queue");
  placet_net *net;
  placet_formula *full;
  placet_sweep *sweep;
  OK(placet_net_read_bytes, text, NULL, NULL, &net);
  OK(placet_formula_parse, placet_cstr("queue = 3"), net, &full);
  chain(net, full);
  simulation(net, full);
  OK(placet_sweep_run, text, NULL, placet_cstr("k=1..2; r=1,3"), &measure, 1, PLACET_PRECISION_EXACT, NULL, &sweep);
  placet_sweep_free(sweep);
  placet_formula_free(full);
  placet_net_free(net);
}
