/* Builds a growing list rule by rule, and verifies the ring protocol from its file. */
#include "check.h"

static placet_hypergraph *graph(const char *edges) {
  placet_hypergraph *parsed;
  OK(placet_hypergraph_parse, placet_cstr(edges), &parsed);
  return parsed;
}

static placet_status build_list(const char *left_side, placet_system **system) {
  placet_system_builder *builder = placet_system_builder_new();
  placet_hypergraph *start, *left = graph(left_side), *right = graph("Link(x,y) Public(y) Tail(y)");
  placet_str node = placet_cstr("a");
  OK(placet_hypergraph_new, placet_cstr("start"), &start);
  OK(placet_hypergraph_add_edge, start, placet_cstr("Secret"), &node, 1);
  OK(placet_hypergraph_add_edge, start, placet_cstr("Tail"), &node, 1);
  CHECK(placet_hypergraph_add_edge(start, placet_cstr("Tail"), NULL, 1, NULL) != PLACET_OK);
  CHECK(same_text(placet_hypergraph_name(start), "start") && placet_hypergraph_node_count(start) == 1);
  OK(placet_system_builder_add_initial, builder, start);
  OK(placet_system_builder_add_rule, builder, placet_cstr("Grow"), left, right);
  placet_hypergraph_free(start);
  placet_hypergraph_free(left);
  placet_hypergraph_free(right);
  placet_status status = placet_system_builder_build(builder, system, NULL);
  placet_system_builder_free(builder);
  return status;
}

/* Follows the steps to pattern 1 with the plain rule. */
static void replay(const placet_system *system, const placet_findings *findings) {
  placet_hypergraph *current, *next, *result;
  placet_indexes *rules, *edges;
  placet_text *text;
  OK(placet_system_initial, system, 0, &current);
  OK(placet_findings_rules, findings, 1, &rules);
  CHECK(placet_indexes_count(rules) == 2);
  for (size_t step = 0; step < 2; step++) {
    size_t rule = placet_indexes_items(rules)[step];
    CHECK(same_text(placet_system_rule_name(system, rule), "Grow"));
    OK(placet_findings_matched_edges, findings, 1, step, &edges);
    OK(placet_system_rewrite, system, current, rule, placet_indexes_items(edges), 1, &next);
    placet_indexes_free(edges);
    placet_hypergraph_free(current);
    current = next;
  }
  OK(placet_hypergraph_text, current, &text);
  CHECK(same_text(placet_text_str(text), "Secret(a) Link(a,y1) Public(y1) Link(y1,y2) Public(y2) Tail(y2)"));
  OK(placet_findings_result, findings, 1, &result);
  OK(placet_findings_matched_edges, findings, 1, 2, &edges);
  CHECK(same_text(placet_hypergraph_edge_label(result, placet_indexes_items(edges)[1]), "Link"));
  CHECK(placet_findings_rules(findings, 0, &rules, NULL) != PLACET_OK);
  placet_indexes_free(edges);
  placet_indexes_free(rules);
  placet_text_free(text);
  placet_hypergraph_free(result);
  placet_hypergraph_free(current);
}

static void growing_list(void) {
  placet_system *system;
  placet_patterns *patterns;
  placet_approximator *approximator;
  placet_findings *findings;
  placet_petri_graph *petri;
  placet_text *reason;
  placet_hypergraph *loop = graph("Link(x,x)");
  placet_budget *budget = placet_budget_new();
  CHECK(build_list("", &system) != PLACET_OK && build_list("Tail(x)", &system) == PLACET_OK);
  OK(placet_patterns_read_bytes, placet_cstr("error leak Secret(x) Public(x)\nerror long Link(x,y) Link(y,z)"),
     NULL, &patterns);
  OK(placet_patterns_add, patterns, loop);
  OK(placet_budget_set_state_limit, budget, 4);
  OK(placet_approximator_new, system, &approximator);
  OK(placet_approximator_set_search_effort, approximator, 1000);
  OK(placet_approximator_set_method, approximator, PLACET_METHOD_DEEPEN);
  OK(placet_approximator_check, approximator, patterns, budget, &findings);

  CHECK(placet_findings_get(findings, 0) == PLACET_FINDING_ABSENT);
  CHECK(placet_findings_get(findings, 1) == PLACET_FINDING_OCCURS);
  CHECK(placet_findings_get(findings, 2) == PLACET_FINDING_UNKNOWN);
  CHECK(placet_findings_stop(findings) == PLACET_STOP_STATES);
  OK(placet_findings_reason, findings, 2, &reason);
  CHECK(same_text(placet_text_str(reason), "the state limit was reached"));
  OK(placet_findings_petri_graph, findings, &petri);
  CHECK(placet_petri_graph_depth(petri) == 3);
  replay(system, findings);

  placet_system_free(system);
  placet_text_free(reason);
  placet_petri_graph_free(petri);
  placet_findings_free(findings);
  placet_approximator_free(approximator);
  placet_patterns_free(patterns);
  placet_hypergraph_free(loop);
  placet_budget_free(budget);
}

static void certified_list(uint32_t method, const char *edges, placet_absence proof) {
  placet_system *system;
  placet_patterns *patterns;
  placet_approximator *approximator;
  placet_findings *findings;
  placet_system_certificate *certificate;
  placet_text *text;
  CHECK(build_list("Tail(x)", &system) == PLACET_OK);
  OK(placet_patterns_read_bytes, placet_cstr(edges), NULL, &patterns);
  OK(placet_approximator_new, system, &approximator);
  CHECK(placet_approximator_set_method(approximator, 9, NULL) != PLACET_OK);
  OK(placet_approximator_set_method, approximator, method);
  OK(placet_approximator_check, approximator, patterns, NULL, &findings);
  CHECK(placet_findings_proof(findings, 0) == proof && placet_findings_proof(findings, 1) == PLACET_ABSENCE_NONE);
  OK(placet_findings_certificate, findings, NULL, &certificate);
  OK(placet_system_certificate_text, certificate, &text);
  placet_system_certificate_free(certificate);
  placet_patterns_free(patterns);

  OK(placet_system_certificate_parse, placet_text_str(text), system, NULL, &certificate);
  placet_system_free(system);
  OK(placet_system_certificate_check, certificate, NULL);
  OK(placet_system_certificate_claims, certificate, 0, &patterns);
  CHECK(placet_patterns_count(patterns) == 1);

  placet_system_certificate_free(certificate);
  placet_text_free(text);
  placet_findings_free(findings);
  placet_approximator_free(approximator);
  placet_patterns_free(patterns);
}

static bool has_bound(const placet_label_bounds *bounds, const placet_str *labels, size_t count, const char *bound) {
  placet_text *text;
  OK(placet_label_bounds_of, bounds, labels, count, &text);
  bool same = same_text(placet_text_str(text), bound);
  placet_text_free(text);
  return same;
}

static void ring(void) {
  placet_system *system;
  placet_approximator *approximator;
  placet_petri_graph *petri;
  placet_label_bounds *bounds;
  placet_indexes *met;
  placet_net *net;
  placet_text *gxl;
  size_t rule;
  OK(placet_system_read_file, placet_cstr("examples/graphs/ring.obgg"), NULL, &system);
  OK(placet_approximator_new, system, &approximator);
  OK(placet_approximator_set_depth, approximator, 0);
  OK(placet_approximator_unfold, approximator, NULL, &petri);
  placet_approximator_free(approximator);
  OK(placet_petri_graph_net, petri, &net);
  CHECK(placet_petri_graph_node_count(petri) == 3);
  CHECK(placet_net_place_count(net) == 12 && placet_net_transition_count(net) == 8);
  CHECK(same_text(placet_petri_graph_label(petri, 0), "RingNode") && placet_petri_graph_label(petri, 12).len == 0);
  OK(placet_petri_graph_rule, petri, 7, &rule);
  CHECK(same_text(placet_system_rule_name(system, rule), "PassToken2"));

  OK(placet_petri_graph_labels_meeting, petri, placet_cstr("RingRes"), 0, &met);
  CHECK(placet_indexes_count(met) == 1);
  CHECK(same_text(placet_system_label(system, placet_indexes_items(met)[0]), "request"));
  placet_str labels[] = {placet_cstr("token"), placet_cstr("request"), placet_cstr("RingNode")};
  OK(placet_petri_graph_bounds, petri, NULL, &bounds);
  OK(placet_petri_graph_gxl, petri, &gxl);
  placet_petri_graph_free(petri);
  CHECK(has_bound(bounds, labels, 2, "1") && has_bound(bounds, labels, 3, ""));
  CHECK(memcmp(placet_text_str(gxl).ptr, "<?xml", 5) == 0);

  placet_text_free(gxl);
  placet_label_bounds_free(bounds);
  placet_indexes_free(met);
  placet_net_free(net);
  placet_system_free(system);
}

int main(void) {
  growing_list();
  certified_list(PLACET_METHOD_BACKWARD, "error loop Link(x,x)", PLACET_ABSENCE_BACKWARD);
  certified_list(PLACET_METHOD_REFINE, "error leak Secret(x) Public(x)", PLACET_ABSENCE_PETRI_GRAPH);
  ring();
  return 0;
}
