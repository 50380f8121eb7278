// Diagnosis and merged processes through the C++ wrapper.
#include "../c/check.h"
#include "placet.hpp"

using namespace placet;

int main() {
  const Net net = Reader().read_file("examples/nets/valve.pn");
  const std::vector<size_t> faults{3, 6};
  const Diagnoser diagnoser(net, faults);
  Monitor monitor = diagnoser.monitor();
  CHECK(monitor.observe("open").diagnosis().status(0) == PLACET_FAULT_POSSIBLE);
  const Diagnosis dry = monitor.observe("dry").explain();
  CHECK(dry.status(0) == PLACET_FAULT_CERTAIN && dry.run(0, true) && !dry.run(0, false));
  CHECK(dry.report().json().find("\"stick\":\"certain\"") != std::string::npos);

  const Diagnosability shows = diagnoser.diagnosability();
  CHECK(shows.verdict(0) == PLACET_VERDICT_TRUE && shows.verdict(1) == PLACET_VERDICT_FALSE);
  CHECK(shows.run(1, true)->loop_start && shows.run(1, false)->loop_start);

  const Net choices = Reader().read_file("examples/nets/choices.pn");
  CHECK(call(placet_merged_event_count, Unfolder(choices).merge()) == 6);
  CHECK(call(placet_merged_is_direct, Unfolder(choices).merge_directly()));
}
