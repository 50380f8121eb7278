/* Reading, writing, soundness and replay. */
#include "check.h"

static placet_net *read_text(const char *text, const placet_reader *reader) {
  placet_net *net = NULL;
  OK(placet_net_read_bytes, placet_cstr(text), reader, NULL, &net);
  return net;
}

static void reading(void) {
  const char *timed = "pl p (1)\ntr t [1,2] p ->";
  placet_net *net = NULL;
  placet_error *error = NULL;
  CHECK(placet_net_read_bytes(placet_cstr(timed), NULL, NULL, &net, &error) == PLACET_ERROR_UNSUPPORTED);
  CHECK(net == NULL && placet_error_line(error) == 2);
  placet_error_free(error);
  CHECK(placet_net_read_file(placet_cstr("no such file"), NULL, NULL, &net, NULL) == PLACET_ERROR_IO);

  placet_reader *reader = placet_reader_new();
  CHECK(placet_reader_set_format(reader, 99, NULL) == PLACET_ERROR_INVALID);
  OK(placet_reader_set_format, reader, PLACET_FORMAT_TINA);
  OK(placet_reader_ignore, reader, PLACET_ASPECT_TIME);
  net = read_text(timed, reader);
  CHECK(placet_net_dropped(net) == PLACET_ASPECT_TIME);
  placet_net_free(net);

  OK(placet_reader_set_format, reader, PLACET_FORMAT_AUTO);
  OK(placet_reader_choose_net, reader, placet_cstr("b"));
  OK(placet_reader_define, reader, placet_cstr("n"), 7);
  net = read_text("<pnml><constant name='n' value='1'/><net id='a'/>"
                  "<net id='b'><place id='p' initialMarking='n'/></net></pnml>",
                  reader);
  CHECK(placet_net_initial_marking(net)[0] == 7);
  placet_net_free(net);
  placet_reader_free(reader);
}

static void writing(void) {
  placet_net *net = read_text("pl {in stock} (2)\ntr t {in stock}?1 ->", NULL);
  placet_writer *writer = placet_writer_new();
  placet_text *text = NULL;
  CHECK(placet_writer_write_file(writer, net, placet_cstr("net.unknown"), NULL, NULL) == PLACET_ERROR_INVALID);
  OK(placet_writer_set_format, writer, PLACET_FORMAT_LOLA);
  CHECK(placet_writer_write_text(writer, net, NULL, &text, NULL) == PLACET_ERROR_UNSUPPORTED);
  OK(placet_writer_set_read_arcs_as_loops, writer, true);
  OK(placet_writer_write_text, writer, net, NULL, &text);
  placet_net_free(net);

  placet_renaming renaming;
  CHECK(placet_writer_renaming_count(writer) == 1 && !placet_writer_renaming(writer, 1, &renaming));
  CHECK(placet_writer_renaming(writer, 0, &renaming) && renaming.subject == PLACET_RENAMED_PLACE);
  CHECK(same_text(renaming.old_text, "in stock") && same_text(renaming.new_text, "in_stock"));
  placet_writer_free(writer);

  OK(placet_net_read_bytes, placet_text_str(text), NULL, NULL, &net);
  CHECK(same_text(placet_net_place_name(net, 0), "in_stock"));
  placet_text_free(text);
  placet_net_free(net);
}

static void soundness(void) {
  placet_net *net = read_text("tr left i -> a  tr right i -> b  tr join a b -> o", NULL);
  placet_soundness *result = NULL;
  OK(placet_soundness_check, net, NULL, &result);
  placet_net_free(net);
  CHECK(placet_soundness_verdict(result) == PLACET_VERDICT_FALSE);
  CHECK(placet_soundness_shape_fault(result).len == 0);
  const placet_answer *stuck = placet_soundness_answer(result, PLACET_CONDITION_OPTION_TO_COMPLETE);
  CHECK(placet_trace_length(placet_answer_witness(stuck)) == 1);
  CHECK(placet_soundness_dead_count(result) == 1 && placet_soundness_dead(result)[0] == 2);
  const uint64_t *tokens = placet_soundness_stuck_tokens(result, PLACET_CONDITION_OPTION_TO_COMPLETE);
  CHECK(tokens && tokens[0] == 0 && tokens[1] == 1 && tokens[2] == 0 && tokens[3] == 0);
  CHECK(placet_soundness_stuck_tokens(result, PLACET_CONDITION_PROPER_COMPLETION) == NULL);
  CHECK(placet_soundness_answer(result, 99) == NULL);
  placet_soundness_free(result);
}

static void replay(void) {
  placet_net *net = NULL;
  OK(placet_net_read_file, placet_cstr("examples/nets/claims.pnml"), NULL, NULL, &net);
  placet_str labels[] = {placet_cstr("register"), placet_cstr("assess"), placet_cstr("check"), placet_cstr("pay")};
  for (size_t count = 3; count <= 4; count++) {
    placet_replay *result = NULL;
    OK(placet_replay_labels, net, labels, count, true, NULL, &result);
    CHECK(placet_replay_verdict(result) == (count == 4 ? PLACET_VERDICT_TRUE : PLACET_VERDICT_FALSE));
    CHECK(placet_replay_matched(result) == count && placet_replay_reason(result).len == 0);
    CHECK(placet_trace_length(placet_replay_trace(result)) == (count == 4 ? 5 : 3));
    placet_replay_free(result);
  }
  placet_net_free(net);
}

int main(void) {
  reading();
  writing();
  soundness();
  replay();
  return 0;
}
