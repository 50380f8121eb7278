// LTL and fairness through the C++ wrapper.
#include "../c/check.h"
#include "placet.hpp"

using namespace placet;

int main() {
  const Net net = Reader().read_file("examples/nets/worker.net");
  const std::vector<size_t> finish{2};
  const Ltl finishes = Ltl::fires(finish).finally();
  CHECK(finishes.text(net) == Ltl::parse("<> fires(finish)", net).text(net));
  CHECK(finishes.op() == PLACET_LTL_FINALLY && finishes.operand(0).op() == PLACET_LTL_FIRES);
  CHECK(finishes.automaton(net).find("States: 2") != std::string::npos);

  Properties properties;
  properties.add(finishes);
  const Answer unfair = Checker(net).check(properties)[0];
  CHECK(unfair.verdict == PLACET_VERDICT_FALSE && unfair.witness);
  CHECK(Checker(net.with_fairness(finish, PLACET_FAIRNESS_STRONG)).check(properties)[0].verdict == PLACET_VERDICT_TRUE);
}
