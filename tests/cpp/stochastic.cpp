// A net with rates through the C++ wrapper.
#include <cmath>

#include "../c/check.h"
#include "placet.hpp"

using namespace placet;

int main() {
  const Net net = Reader().read_file("examples/nets/queue.pn");
  const Formula busy = Formula::parse("queue >= 1", net);
  const MarkovMeasures first = MarkovAnalyser(net).until(busy).solve();
  CHECK(first.text(PLACET_MEASURE_MEAN_TIME, 0) == "5/4" && first.reach_probability().value == 1);

  const MarkovMeasures exact = MarkovAnalyser(net).probability(busy).solve();
  CHECK(exact.tangible_states() == 6 && exact.probability().value == exact.utilisation(1).value);
  CHECK(exact.report().json().find("\"vanishing\":\"0\"") != std::string::npos);

  const placet_estimate estimate = Simulator(net).probability(busy).warm_up("50").until_time("500").replications(10).run().probability();
  CHECK(std::abs(estimate.mean - exact.probability().value) <= 2 * estimate.margin);
}
