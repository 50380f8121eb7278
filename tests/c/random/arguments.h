/* Arguments that are mostly sensible, so that calls get far, and sometimes not. */

#define ANY_ARRAY(type, count, item)                                \
  __extension__({                                                   \
    type *items_ = scratch(sizeof(type) * (count));                 \
    for (size_t at_ = 0; at_ < (count); at_++) items_[at_] = (item); \
    one_in(30) ? NULL : items_;                                     \
  })

static uint64_t any_uint64_t(void) {
  static const uint64_t LARGE[] = {300, UINT32_MAX, (uint64_t)UINT32_MAX + 1, INT64_MAX, UINT64_MAX};
  return one_in(25) ? ONE_OF(LARGE) : below(1 + below(5));
}

static size_t any_size_t(void) { return (size_t)any_uint64_t(); }
static int64_t any_int64_t(void) { return one_in(40) ? INT64_MIN : (int64_t)(any_uint64_t() - one_in(5)); }
static uint32_t any_constant(void) { return (uint32_t)(one_in(8) ? below(16) : any_uint64_t()); }
static size_t any_length(void) { return one_in(8) ? below(16) : one_in(2) ? 2 : below(4); }

static double any_double(void) {
  static const double VALUES[] = {0, 0.5, 0.9, 1, 2, 40, -1, 1e300, 1e-300, INFINITY, NAN};
  return ONE_OF(VALUES);
}

/* Each text, after a part of the names of the function and the parameter that it suits. */
static const char *const TEXTS[][2] = {
    {"net_read_file", "examples/nets/philosophers.pn"},
    {"net_read_file", "examples/nets/protocol.pn"},
    {"net_read_file", "examples/nets/retry.pn"},
    {"net_read_file", "examples/nets/claims.pnml"},
    {"net_read_file", "examples/nets/handshake.ll_net"},
    {"net_read_bytes", "t: a -> b\nu: b -> a\n<a>"},
    {"net_read_bytes", "t: a -> a, b\n<a>"},
    {"net_read_bytes", "t: a -> b\n<a(3)>"},
    {"properties_add_file", "tests/logic/properties.xml"},
    {"certificate_read_file", "tests/certificates/data/any-net-2.certificate"},
    {"certificate_parse", "placet certificate 2 claim c formula \"EF true\" = true { run shows 0; } end"},
    {"graph_read_file", "tests/graph/protocol-v1.graph"},
    {"recording_read_file", "tests/timed/protocol.csv"},
    {"machine_read_file", "examples/machines/lock.spec"},
    {"machine_read_file", "examples/threads/counter-broken.cbp"},
    {"machine_read_file", "examples/threads/cache-coherence.gm"},
    {"machine_parse", "vars x y rules x >= 1 -> x' = x - 1, y' = y + 1; init x >= 1, y = 0 target y >= 2"},
    {"machine_example", "kanban"},
    {"system_read_file", "examples/graphs/ring-faulty.gts"},
    {"system_read_file", "examples/graphs/servers.gts"},
    {"patterns_read_file", "examples/graphs/ring-errors.xml"},
    {"hypergraph_parse", "A(x, y)"},
    {"hypergraph_parse", "A(x, y) B(y)"},
    {"formula_parse", "EF deadlock"},
    {"formula_parse", "b >= 1"},
    {"formula_parse", "AG EF a >= 1"},
    {"session_run", "exists s in S [nsucc(s) = 0]"},
    {"session_run", "forall s in S [nsucc(s) > 1]; S"},
    {"sweep_run contents", "for d=1 { t: p -> (0, d, 1) p }\n<p>"},
    {"sweep_run contents", "for d=1, n=1 { t: p -> q rate d\nu: q -> p rate 2\n<p(n)> }"},
    {"sweep_run values", "d=1..3"},
    {"sweep_run values", "d=1,2; n=1,2"},
    {"net_read_bytes", "t: a -> b rate 2 servers 2\nu: b -> a weight 1\nv: b -> c weight 2\nw: c -> a rate 1\n<a(3)>"},
    {"label", "tokens:p"},
    {"trace_parse", "t (u t)*"},
    {"set_guard", "a < 2"},
    {"set_action", "a := a + 1"},
    {"time", "1"},
    {"time", "20"},
    {"warm_up", "1/2"},
    {"name", "a"},
    {"name", "b"},
    {"name", "n"},
    {"label", "A"},
    {"monitor_observe", "t"},
    {"monitor_observe", "u"},
    {"", ""},
    {"", "\xff\xfe"},
    {"", "<\"&"},
};

static char written_path[4096];

static placet_str any_text(const char *use) {
  if (one_in(40)) return (placet_str){NULL, below(2)};
  /* No random path may be written to. */
  if (strstr(use, "write_file")) return placet_cstr(one_in(9) ? "" : written_path);
  const char *const *entry = ONE_OF(TEXTS);
  for (int tries = one_in(12) ? 0 : 200; tries > 0 && !(*entry[0] && strstr(use, entry[0])); tries--) {
    entry = ONE_OF(TEXTS);
  }
  size_t len = one_in(30) ? below(1 + strlen(entry[1])) : strlen(entry[1]);
  return (placet_str){memcpy(scratch(len), entry[1], len), len};
}

static placet_str any_placet_str(void) { return any_text("label name"); }
static placet_term any_placet_term(void) { return (placet_term){any_size_t(), any_uint64_t()}; }

static placet_bound any_placet_bound(void) {
  return (placet_bound){any_size_t(), any_uint64_t(), one_in(4) ? any_uint64_t() : PLACET_NO_LIMIT};
}

static placet_region any_placet_region(void) {
  size_t count = below(3);
  return (placet_region){ANY_ARRAY(placet_bound, count, any_placet_bound()), count};
}

static placet_update any_placet_update(void) {
  size_t count = below(3);
  return (placet_update){any_size_t(), ANY_ARRAY(placet_term, count, any_placet_term()), count, any_int64_t()};
}

static placet_rule any_placet_rule(void) {
  size_t count = below(3);
  return (placet_rule){any_placet_region(), ANY_ARRAY(placet_update, count, any_placet_update()), count};
}

/* Some calls never end by themselves, so no budget is NULL or long. */
static const placet_budget *tiny_budget(void) {
  static const double SECONDS[] = {0, 0.001, 0.01, 0.02, 0.02, 0.02};
  placet_budget *budget = one_in(4) ? *occupied(KIND_placet_budget) : NULL;
  if (!budget) {
    void **slot = &owned[KIND_placet_budget][below(POOL)];
    placet_budget_free(*slot);
    *slot = budget = placet_budget_new();
    OK(placet_budget_set_state_limit, budget, one_in(8) ? below(5) : 500);
    if (one_in(8)) OK(placet_budget_set_memory_limit, budget, below(100000));
  }
  OK(placet_budget_set_time_limit, budget, ONE_OF(SECONDS));
  return budget;
}
