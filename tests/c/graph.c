/* Coverability graphs, CTL, components, saved graphs and queries. */
#include "check.h"

static placet_net *net_of(const char *text) {
  placet_reader *reader = placet_reader_new();
  placet_net *net;
  OK(placet_reader_set_format, reader, PLACET_FORMAT_PNUT);
  OK(placet_net_read_bytes, placet_cstr(text), reader, NULL, &net);
  placet_reader_free(reader);
  return net;
}

static void omega_is_flagged(void) {
  placet_net *net = net_of("make: g -> g, p\n<g>");
  placet_graph *graph;
  placet_coverability_set *set;
  uint64_t tokens[2];
  bool omega[2];
  OK(placet_net_coverability_graph, net, NULL, &graph);
  OK(placet_net_coverability_set, net, NULL, &set);
  placet_net_free(net);

  CHECK(placet_graph_get_kind(graph) == PLACET_GRAPH_COVERABILITY);
  CHECK(placet_graph_state_count(graph) == 2 && placet_graph_is_complete(graph));
  CHECK(placet_graph_marking(graph, 1, tokens, NULL, 2, NULL) != PLACET_OK);
  CHECK(placet_graph_marking(graph, 2, tokens, omega, 2, NULL) != PLACET_OK);
  placet_indexes *marked;
  OK(placet_graph_marked_places, graph, 0, &marked);
  CHECK(placet_indexes_count(marked) == 1 && placet_indexes_items(marked)[0] == 0);
  placet_indexes_free(marked);
  OK(placet_graph_tokens, graph, 0, 0, NULL, tokens);
  CHECK(tokens[0] == 1);
  OK(placet_graph_tokens, graph, 1, 1, omega, tokens);
  CHECK(omega[0] && tokens[0] == 0);
  CHECK(placet_graph_tokens(graph, 1, 1, NULL, tokens, NULL) != PLACET_OK);
  CHECK(placet_coverability_set_count(set) == 1);
  OK(placet_coverability_set_marking, set, 0, tokens, omega, 2);
  CHECK(tokens[0] == 1 && !omega[0] && omega[1]);
  placet_coverability_set_free(set);
  placet_graph_free(graph);
}

static void a_lasso_refutes_a_response(const placet_graph *graph) {
  placet_net *net;
  placet_formula *formula;
  placet_text *text;
  placet_properties *properties = placet_properties_new();
  placet_answers *answers;
  placet_indexes *states;
  size_t loop_start = 0;
  OK(placet_graph_net, graph, &net);
  OK(placet_formula_parse, placet_cstr("AG (wait -> AF done)"), net, &formula);
  OK(placet_formula_text, formula, net, &text);
  CHECK(same_text(placet_text_str(text), "AG (!wait || AF done)"));
  OK(placet_properties_add_formula, properties, placet_cstr("response"), formula);
  OK(placet_properties_add_file, properties, placet_cstr("tests/logic/properties.xml"), net, NULL);
  OK(placet_graph_check, graph, properties, NULL, &answers);
  CHECK(placet_answers_count(answers) == 9);
  CHECK(placet_answer_verdict(placet_answers_get(answers, 0)) == PLACET_VERDICT_FALSE);
  CHECK(placet_trace_loop_start(placet_answer_witness(placet_answers_get(answers, 0)), &loop_start));
  CHECK(loop_start == 1);
  CHECK(placet_answer_verdict(placet_answers_get(answers, 1)) == PLACET_VERDICT_UNKNOWN);
  OK(placet_graph_satisfying, graph, formula, NULL, &states);
  CHECK(placet_indexes_count(states) == 1 && placet_indexes_items(states)[0] == 2);
  placet_indexes_free(states);
  placet_answers_free(answers);
  placet_properties_free(properties);
  placet_text_free(text);
  placet_formula_free(formula);
  placet_net_free(net);
}

static void the_end_is_a_home_state(const placet_graph *graph) {
  placet_components *components;
  placet_indexes *home, *path, *incoming;
  placet_edge edge;
  OK(placet_graph_components, graph, NULL, &components);
  CHECK(placet_components_count(components) == 3);
  CHECK(placet_components_is_live(components, 0) == PLACET_VERDICT_FALSE);
  OK(placet_components_home_states, components, &home);
  CHECK(placet_indexes_count(home) == 1);
  OK(placet_graph_shortest_path, graph, 0, placet_indexes_items(home)[0], &path);
  OK(placet_graph_edge, graph, placet_indexes_items(path)[1], &edge);
  CHECK(edge.source == 1 && edge.transition == 2 && edge.target == 2);
  OK(placet_graph_edges_at, graph, 1, true, &incoming);
  CHECK(placet_indexes_count(incoming) == 2);
  placet_indexes_free(incoming);
  placet_indexes_free(path);
  placet_indexes_free(home);
  placet_components_free(components);
}

static void a_session_outlives_errors_and_its_graph(placet_graph *graph) {
  placet_session *session;
  placet_replies *replies;
  placet_value *element;
  placet_text *text;
  placet_str name;
  OK(placet_session_new, graph, &session);
  placet_graph_free(graph);
  CHECK(placet_session_run(session, placet_cstr("stuck(s) ::= nsucc(s) = 0; 1/0"), NULL, &replies, NULL) != PLACET_OK);
  OK(placet_session_run, session, placet_cstr("exists s in S [stuck(s)]; {5/2, 1}"), NULL, &replies);
  placet_session_free(session);

  const placet_reply *found = placet_replies_get(replies, 0);
  CHECK(placet_value_get_type(placet_reply_value(found)) == PLACET_VALUE_TRUTH);
  CHECK(placet_value_integer(placet_reply_binding(found, 0, &name)) == 2 && same_text(name, "s"));
  CHECK(placet_reply_binding(found, 1, NULL) == NULL);
  CHECK(placet_indexes_count(placet_reply_path(found)) == 2);
  CHECK(placet_trace_length(placet_reply_witness(found)) == 2);
  OK(placet_value_element, placet_reply_value(placet_replies_get(replies, 1)), 1, &element);
  placet_replies_free(replies);
  OK(placet_value_text, element, &text);
  CHECK(same_text(placet_text_str(text), "5/2"));
  placet_text_free(text);
  placet_value_free(element);
}

int main(int count, char **arguments) {
  placet_net *net = net_of("ask: idle -> wait\nretry: wait -> wait\ngrant: wait -> done\n<idle>");
  placet_graph *built, *loaded;
  char path[4096];
  CHECK(count > 0);
  snprintf(path, sizeof path, "%s.graph", arguments[0]);
  OK(placet_net_coverability_graph, net, NULL, &built);
  OK(placet_graph_write_file, built, placet_cstr(path), PLACET_GRAPH_FORMAT_PLACET, NULL);
  OK(placet_graph_read_file, placet_cstr(path), NULL, &loaded);
  remove(path);
  placet_graph_free(built);
  placet_net_free(net);

  omega_is_flagged();
  a_lasso_refutes_a_response(loaded);
  the_end_is_a_home_state(loaded);
  a_session_outlives_errors_and_its_graph(loaded);
  return 0;
}
