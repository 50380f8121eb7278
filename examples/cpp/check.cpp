// Counts a net's states, and asks whether it can deadlock.
// Usage: check [NET]; the default is the dining philosophers.
#include <iostream>

#include "placet.hpp"

int main(int argc, char **argv) try {
  placet::Budget budget;
  budget.time_limit(std::chrono::seconds(60));
  const auto net = placet::Net::read_file(argc > 1 ? argv[1] : "examples/nets/philosophers.pn", budget);
  const placet::Checker checker(net);

  const auto summary = checker.count(budget);
  std::cout << (summary.outcome == PLACET_OUTCOME_COMPLETE ? "" : "at least ") << summary.states << " states\n";

  const auto deadlock = checker.check(placet::Properties().add(PLACET_PROPERTY_DEADLOCK), budget).front();
  if (deadlock.verdict == PLACET_VERDICT_UNKNOWN) {
    std::cout << "unknown, because " << deadlock.reason;
  } else if (deadlock.verdict == PLACET_VERDICT_FALSE) {
    std::cout << "no deadlock";
  } else {
    std::cout << "deadlock after:";
    for (size_t step : deadlock.witness.value_or(placet::Trace{})) std::cout << ' ' << net.transition_name(step);
  }
  std::cout << '\n';
} catch (const placet::Error &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
