/* Rates, weights and priorities from C. */
#include "check.h"

#define S placet_cstr

static bool take_text(placet_text *text, const char *expected) {
  bool same = same_text(placet_text_str(text), expected);
  placet_text_free(text);
  return same;
}

static void a_built_net_gives_its_delays_back(void) {
  placet_builder *builder = placet_builder_new();
  placet_net *net;
  placet_text *text;
  size_t queue, come, serve, drop;
  uint64_t marking[] = {3};
  uint32_t priority;
  double rate;
  bool is_enabled;
  OK(placet_builder_add_place, builder, S("queue"), 0, &queue);
  OK(placet_builder_add_transition, builder, S("come"), &come);
  OK(placet_builder_add_transition, builder, S("serve"), &serve);
  OK(placet_builder_add_transition, builder, S("drop"), &drop);
  OK(placet_builder_add_arc, builder, PLACET_ARC_INPUT, queue, drop, 3);
  OK(placet_builder_set_exponential, builder, come, 0.1, PLACET_SERVERS_INFINITE);
  OK(placet_builder_set_delay, builder, serve, S("rate #queue / 9 servers 2"));
  OK(placet_builder_set_immediate, builder, drop, 2);
  OK(placet_builder_set_priority, builder, drop, 4);
  OK(placet_builder_build, builder, &net);

  CHECK(placet_net_is_stochastic(net));
  CHECK(placet_net_delay_kind(net, come) == PLACET_DELAY_EXPONENTIAL);
  CHECK(placet_net_delay_kind(net, drop) == PLACET_DELAY_IMMEDIATE);
  CHECK(placet_net_servers(net, come) == PLACET_SERVERS_INFINITE && placet_net_servers(net, serve) == 2);
  OK(placet_net_delay, net, come, &text);
  CHECK(take_text(text, "rate 0.1 servers infinite"));
  OK(placet_net_rate, net, serve, marking, 1, &rate, &text);
  CHECK(take_text(text, "1/3") && rate > 0.333 && rate < 0.334);
  OK(placet_net_priority, net, drop, &priority);
  OK(placet_net_is_enabled, net, come, marking, 1, &is_enabled);
  CHECK(priority == 4 && !is_enabled);
  placet_net_free(net);

  OK(placet_builder_set_exponential, builder, come, -1, 1);
  CHECK(placet_builder_build(builder, &net, NULL) == PLACET_ERROR_INVALID);
  placet_builder_free(builder);
}

static void a_relation_is_listed(void) {
  placet_builder *builder = placet_builder_new();
  placet_net *net;
  size_t high, low, found;
  OK(placet_builder_add_transition, builder, S("low"), &low);
  OK(placet_builder_add_transition, builder, S("high"), &high);
  OK(placet_builder_add_priority_over, builder, high, low);
  OK(placet_builder_build, builder, &net);
  CHECK(placet_net_transition_over(net, low, 0, &found) && found == high);
  CHECK(!placet_net_transition_over(net, low, 1, &found) && !placet_net_transition_over(net, high, 0, &found));
  placet_net_free(net);
  placet_builder_free(builder);
}

int main(void) {
  a_built_net_gives_its_delays_back();
  a_relation_is_listed();
  return 0;
}
