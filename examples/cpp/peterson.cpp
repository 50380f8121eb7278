// Checks Peterson's algorithm, written as a next-state function of our own.
#include <iostream>

#include "placet.hpp"

int main() {
  // The slots are each process's line, and the turn. A group is a process. Lines 1 to 3 mean that
  // its flag is up, and line 3 is the critical section.
  using State = placet::Span<uint64_t>;
  const auto step = [](size_t self, State state, placet::Emit &emit) {
    auto next = state.to_vector();
    const size_t other = 1 - self;
    if (state[self] == 1) next[2] = other;
    if (state[self] == 2 && state[other] != 0 && state[2] != self) return;
    next[self] = (state[self] + 1) % 4;
    emit(next);
  };
  placet::ModelDetails details;
  details.slots = {"line0", "line1", "turn"};
  details.groups = {{"first"}, {"second"}};
  details.labels = {{"asks", [](State state) { return state[0] == 1; }},
                    {"inside", [](State state) { return state[0] == 3; }}};
  const auto model = placet::Model::described({0, 0, 0}, details, step);

  placet::ModelChecker checker(model);
  const placet::Net names = checker.names();
  placet::Properties questions;
  questions.add(placet::Formula::parse("AG !(inside && line1 == 3)", names), "mutual exclusion");
  placet::call(placet_properties_add_ltl, questions, "progress", placet::call(placet_ltl_parse, "G F inside", names));

  const auto unfair = checker.check(questions);
  std::cout << "mutual exclusion: " << (unfair[0].verdict == PLACET_VERDICT_TRUE) << '\n' << unfair[1].table;
  const auto fair = checker.fairness(0, PLACET_FAIRNESS_WEAK).fairness(1, PLACET_FAIRNESS_WEAK).check(questions);
  std::cout << "progress, if both are fair: " << (fair[1].verdict == PLACET_VERDICT_TRUE) << '\n';
  return unfair[0].verdict == PLACET_VERDICT_TRUE && unfair[1].verdict == PLACET_VERDICT_FALSE &&
                 fair[1].verdict == PLACET_VERDICT_TRUE ? 0 : 1;
}
