// Nets with rates and random delays. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_STOCHASTIC_HPP
#define PLACET_STOCHASTIC_HPP

#include "report.hpp"

namespace placet {
namespace detail {

/// Names the measures of a class that has `measure(uint32_t, size_t)`. A mean over nothing is NaN.
template <class Own> class Measures {
public:
  auto throughput(size_t transition) const { return pick(PLACET_MEASURE_THROUGHPUT, transition); }
  auto utilisation(size_t transition) const { return pick(PLACET_MEASURE_UTILISATION, transition); }
  auto mean_tokens(size_t place) const { return pick(PLACET_MEASURE_MEAN_TOKENS, place); }
  auto waiting_time(size_t place) const { return pick(PLACET_MEASURE_WAITING_TIME, place); }
  /// Of the predicate at `index` among those that were asked for.
  auto probability(size_t index = 0) const { return pick(PLACET_MEASURE_PROBABILITY, index); }
  auto reach_probability() const { return pick(PLACET_MEASURE_REACH_PROBABILITY, 0); }
  auto mean_time() const { return pick(PLACET_MEASURE_MEAN_TIME, 0); }

private:
  auto pick(uint32_t which, size_t index) const { return static_cast<const Own &>(*this).measure(which, index); }
};

} // namespace detail

/// What a `MarkovAnalyser` found. Each figure has a `value` and a bound on its `error`.
class MarkovMeasures : public Handle<placet_markov_measures>, public detail::Measures<MarkovMeasures> {
public:
  MarkovMeasures(Handle owned) : Handle(std::move(owned)) {}

  size_t tangible_states() const { return placet_markov_measures_states(get(), nullptr); }
  /// One of the `PLACET_MEASURE_*`.
  placet_bounded measure(uint32_t which, size_t index) const { return call(placet_markov_measures_value, *this, which, index); }
  /// The same as a fraction, or with only the digits that are known.
  std::string text(uint32_t which, size_t index) const { return call(placet_markov_measures_text, *this, which, index); }
  placet_bounded token_probability(size_t place, uint64_t tokens) const {
    return call(placet_markov_measures_token_probability, *this, place, tokens);
  }
  Report report() const { return call(placet_report_of_markov_measures, *this); }
};

/// Solves a net with rates and immediate transitions: for the long run, at a time, or for a goal.
class MarkovAnalyser : public Handle<placet_markov_analyser> {
public:
  explicit MarkovAnalyser(const Net &net) : Handle(call(placet_markov_analyser_new, net)) {}

  /// One of the `PLACET_PRECISION_*`.
  MarkovAnalyser &precision(uint32_t which) { return call(placet_markov_analyser_set_precision, *this, which), *this; }
  MarkovAnalyser &digits(uint32_t count) { return call(placet_markov_analyser_set_digits, *this, count), *this; }
  MarkovAnalyser &threads(size_t most) { return call(placet_markov_analyser_set_threads, *this, most), *this; }
  MarkovAnalyser &at(std::string_view time) { return call(placet_markov_analyser_set_time, *this, time), *this; }
  MarkovAnalyser &until(const Formula &goal) { return call(placet_markov_analyser_set_until, *this, goal), *this; }
  MarkovAnalyser &probability(const Formula &of) { return call(placet_markov_analyser_add_probability, *this, of), *this; }
  MarkovAnalyser &distribution(size_t place) { return call(placet_markov_analyser_add_distribution, *this, place), *this; }

  MarkovMeasures solve(const Budget &budget = {}) const { return call(placet_markov_analyser_solve, *this, budget); }
};

/// What a `Simulator` measured. Each figure has a `mean` and the `margin` of its confidence interval.
class Statistics : public Handle<placet_statistics>, public detail::Measures<Statistics> {
public:
  Statistics(Handle owned) : Handle(std::move(owned)) {}

  uint64_t runs() const { return placet_statistics_runs(get(), nullptr, nullptr); }
  /// One of the `PLACET_MEASURE_*`.
  placet_estimate measure(uint32_t which, size_t index) const { return call(placet_statistics_measure, *this, which, index); }
  placet_estimate token_probability(size_t place, uint64_t tokens) const {
    return call(placet_statistics_token_probability, *this, place, tokens);
  }
};

/// Follows random runs of a net. Times are text, such as "500" or "2 sec".
class Simulator : public Handle<placet_simulator> {
public:
  explicit Simulator(const Net &net) : Handle(call(placet_simulator_new, net)) {}

  Simulator &seed(uint64_t value) { return call(placet_simulator_set_seed, *this, value), *this; }
  Simulator &warm_up(std::string_view time) { return call(placet_simulator_set_warm_up, *this, time), *this; }
  Simulator &until_time(std::string_view time) { return call(placet_simulator_set_until_time, *this, time), *this; }
  Simulator &until_firings(uint64_t count) { return call(placet_simulator_set_until_firings, *this, count), *this; }
  Simulator &until(const Formula &goal) { return call(placet_simulator_set_until, *this, goal), *this; }
  Simulator &at(std::string_view time) { return call(placet_simulator_set_time, *this, time), *this; }
  Simulator &probability(const Formula &of) { return call(placet_simulator_add_probability, *this, of), *this; }
  Simulator &distribution(size_t place) { return call(placet_simulator_add_distribution, *this, place), *this; }
  Simulator &precision(double share) { return call(placet_simulator_set_precision, *this, share), *this; }
  Simulator &replications(uint64_t count, double confidence = 0.95) {
    return call(placet_simulator_set_replications, *this, count, confidence), *this;
  }

  Statistics run(const Budget &budget = {}) const { return call(placet_simulator_run, *this, budget); }
};

} // namespace placet

#endif
