/* Prints and draws a small net, its graph, its prefix and a run. */
#include "check.h"

enum { LEFT, RIGHT, BACK };

/* Whether `text` holds `part`. Frees the text. */
static bool holds(placet_text *text, const char *part) {
  placet_str all = placet_text_str(text);
  bool found = false;
  for (size_t at = 0; at + strlen(part) <= all.len; at++) found |= memcmp(all.ptr + at, part, strlen(part)) == 0;
  placet_text_free(text);
  return found;
}

/* Whether both formats of the picture hold `part`. Frees the picture. */
static bool shows(placet_picture *picture, const char *part) {
  placet_text *svg, *dot;
  OK(placet_picture_svg, picture, NULL, &svg);
  OK(placet_picture_dot, picture, NULL, &dot);
  placet_picture_free(picture);
  bool in_svg = holds(svg, part), in_dot = holds(dot, part);
  return in_svg && in_dot;
}

static void net_and_run(const placet_net *net) {
  const size_t run[] = {LEFT, BACK};
  placet_picture *picture;
  placet_text *text;
  OK(placet_picture_of_net, net, &picture);
  OK(placet_picture_set_highlight, picture, run, 2);
  OK(placet_picture_set_direction, picture, PLACET_DIRECTION_RIGHT);
  CHECK(placet_picture_set_direction(picture, 9, NULL) != PLACET_OK);
  CHECK(shows(picture, "step 2"));

  OK(placet_picture_of_net, net, &picture);
  OK(placet_picture_set_limit, picture, 3);
  CHECK(placet_picture_svg(picture, NULL, &text, NULL) != PLACET_OK);
  OK(placet_picture_set_around, picture, 1);
  OK(placet_picture_set_depth, picture, 1);
  OK(placet_picture_set_title, picture, placet_cstr("Near here"));
  CHECK(shows(picture, "Near here"));

  CHECK(placet_picture_of_witness(net, run, 2, 3, &picture, NULL) != PLACET_OK);
  OK(placet_picture_of_witness, net, run, 2, 0, &picture);
  CHECK(shows(picture, "repeat forever"));
}

static void graph_and_prefix(const placet_net *net) {
  placet_graph *graph;
  placet_printer *printer;
  placet_unfolder *unfolder;
  placet_prefix *prefix;
  placet_picture *picture;
  placet_text *text;
  OK(placet_net_coverability_graph, net, NULL, &graph);
  OK(placet_printer_new, graph, &printer);
  OK(placet_picture_of_graph, graph, &picture);
  placet_graph_free(graph);

  OK(placet_printer_text, printer, NULL, &text);
  CHECK(holds(text, "0 -+- left -> 1 --- back -> (0)\n   `- right -> 2!\n"));
  CHECK(placet_printer_set_start(printer, 3, false, NULL) != PLACET_OK);
  OK(placet_printer_set_start, printer, 2, true);
  OK(placet_printer_set_depth, printer, 1);
  OK(placet_printer_set_width, printer, 40);
  OK(placet_printer_set_labels, printer, false);
  OK(placet_printer_text, printer, NULL, &text);
  CHECK(holds(text, "2 <--- 0?\n"));
  placet_printer_free(printer);

  OK(placet_picture_set_start, picture, 2, false);
  OK(placet_picture_set_labels, picture, false);
  CHECK(shows(picture, "1 of 3 states"));

  OK(placet_unfolder_new, net, &unfolder);
  OK(placet_unfolder_unfold, unfolder, NULL, &prefix);
  OK(placet_picture_of_prefix, prefix, &picture);
  placet_prefix_free(prefix);
  placet_unfolder_free(unfolder);
  CHECK(shows(picture, "cut-off"));
}

static void petri_graph(void) {
  placet_system *system;
  placet_approximator *approximator;
  placet_petri_graph *graph;
  placet_picture *picture;
  OK(placet_system_read_bytes, placet_cstr("initial Tail(a)\nGrow Tail(x) -> Link(x,y) Tail(y)"), NULL, &system);
  OK(placet_approximator_new, system, &approximator);
  OK(placet_approximator_unfold, approximator, NULL, &graph);
  for (int with_net = 0; with_net < 2; with_net++) {
    OK(placet_picture_of_petri_graph, graph, with_net, &picture);
    CHECK(shows(picture, "Grow_2") == with_net);
  }
  placet_petri_graph_free(graph);
  placet_approximator_free(approximator);
  placet_system_free(system);
}

int main(void) {
  const char *text = "pl start (1)\ntr left start -> here\ntr right start -> there\ntr back here -> start\n";
  placet_net *net;
  OK(placet_net_read_bytes, placet_cstr(text), NULL, NULL, &net);
  net_and_run(net);
  graph_and_prefix(net);
  petri_graph();
  placet_net_free(net);
  return 0;
}
