/* Coloured nets: folded, unfolded, and the way back. */
#include "check.h"

static size_t place(const placet_net *net, const char *name) {
  for (size_t index = 0; index < placet_net_place_count(net); index++) {
    if (same_text(placet_net_place_name(net, index), name)) return index;
  }
  CHECK(!"the place exists");
}

static void is_text(placet_text *text, const char *expected) {
  CHECK(same_text(placet_text_str(text), expected));
  placet_text_free(text);
}

static void the_way_back(const placet_net *folded) {
  placet_net *net, *again;
  placet_text *text;
  size_t node;
  OK(placet_net_unfold_colours, folded, PLACET_COLOURS_KEEP_IMPOSSIBLE, NULL, &net);
  CHECK(placet_net_place_count(net) == 14 && placet_net_has_origin(net) && !placet_net_has_origin(folded));
  OK(placet_origin_place, net, place(net, "printing[bob,ink]"), &node);
  OK(placet_origin_net, net, &again);
  CHECK(node == place(again, "printing"));
  OK(placet_origin_colour, net, place(net, "printing[bob,ink]"), &text);
  is_text(text, "bob,ink");
  OK(placet_origin_transition, net, 1, &node);
  CHECK(same_text(placet_net_transition_name(folded, node), "ask") && placet_origin_variable_count(net, 1) == 1);
  CHECK(same_text(placet_origin_variable_name(net, 1, 0), "u"));
  OK(placet_origin_variable_colour, net, 1, 0, &text);
  is_text(text, "bob");
  CHECK(placet_origin_place(folded, 0, &node, NULL) != PLACET_OK);
  placet_net_free(again);
  placet_net_free(net);
}

static void a_witness_with_its_binding(const placet_net *folded) {
  placet_str text = placet_cstr("EF waiting[eve]");
  placet_properties *properties = placet_properties_new();
  placet_net *net, *part;
  placet_formula *formula;
  placet_checker *checker;
  placet_answers *answers;
  placet_trace *unfolded;
  placet_text *steps;
  OK(placet_net_naming, folded, text, &net);
  OK(placet_formula_parse, text, net, &formula);
  OK(placet_properties_add_formula, properties, text, formula);
  OK(placet_checker_new, net, &checker);
  OK(placet_checker_check, checker, properties, NULL, NULL, &answers);
  const placet_trace *witness = placet_answer_witness(placet_answers_get(answers, 0));
  OK(placet_trace_text, witness, net, &steps);
  is_text(steps, "ask[u=eve]");
  OK(placet_trace_unfolded_net, witness, &part);
  OK(placet_trace_unfolded, witness, &unfolded);
  CHECK(same_text(placet_net_transition_name(part, placet_trace_steps(unfolded)[0]), "ask[u=eve]"));
  placet_trace_free(unfolded);
  placet_net_free(part);
  placet_answers_free(answers);
  placet_checker_free(checker);
  placet_formula_free(formula);
  placet_properties_free(properties);
  placet_net_free(net);
}

int main(void) {
  placet_reader *reader = placet_reader_new();
  placet_net *folded;
  OK(placet_reader_keep_folded, reader);
  OK(placet_net_read_file, placet_cstr("examples/nets/printers.pnml"), reader, NULL, &folded);
  CHECK(placet_net_place_count(folded) == 4 && placet_net_aspects(folded) == PLACET_ASPECT_COLOURS);
  the_way_back(folded);
  a_witness_with_its_binding(folded);
  placet_net_free(folded);
  placet_reader_free(reader);
  return 0;
}
