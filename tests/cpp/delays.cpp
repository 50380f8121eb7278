// Rates and priorities through the C++ headers.
#include "placet.hpp"

#include "../c/check.h"

int main() {
  placet::NetBuilder builder;
  const size_t queue = builder.place("queue", 2);
  const size_t come = builder.transition("come"), serve = builder.transition("serve"), drop = builder.transition("drop");
  builder.exponential(come, 0.5).delay(serve, "rate 3 * #queue").immediate(drop).priority(drop, 2).input(queue, drop, 3);
  const placet::Net net = builder.build();
  CHECK(net.is_stochastic() && net.delay_kind(drop) == PLACET_DELAY_IMMEDIATE && net.servers(come) == 1);
  CHECK(net.delay(come) == "rate 0.5" && net.priority(drop) == 2);
  CHECK(net.rate(serve, net.initial_marking()) == 6);

  placet::NetBuilder other;
  const size_t low = other.transition("low"), high = other.transition("high");
  CHECK(other.priority_over(high, low).build().transitions_over(low) == std::vector{high});
}
