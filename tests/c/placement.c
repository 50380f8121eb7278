/* Builds, writes, reads and lays out a net's drawing. */
#include "check.h"

int main(void) {
  placet_builder *builder = placet_builder_new();
  placet_reader *reader = placet_reader_new();
  placet_writer *writer = placet_writer_new();
  placet_net *built, *plain, *read, *laid_out;
  placet_text *text;
  placet_spot spot, other;
  placet_position bend;
  size_t place, transition;
  OK(placet_builder_add_place, builder, placet_cstr("p"), 1, &place);
  OK(placet_builder_add_transition, builder, placet_cstr("t"), &transition);
  OK(placet_builder_add_arc, builder, PLACET_ARC_INHIBITOR, place, transition, 2);
  OK(placet_builder_set_place_spot, builder, place, 40, 50, 0, -30);
  OK(placet_builder_set_transition_spot, builder, transition, 140, 50, 0, 0);
  OK(placet_builder_add_bend, builder, PLACET_ARC_INHIBITOR, place, transition, 90, 120);
  CHECK(placet_builder_set_place_spot(builder, 7, 0, 0, 0, 0, NULL) != PLACET_OK);
  OK(placet_builder_build, builder, &built);
  OK(placet_writer_write_text, writer, built, NULL, &text);

  OK(placet_net_read_bytes, placet_text_str(text), reader, NULL, &plain);
  CHECK(placet_net_node_size(plain) == 0 && !placet_net_place_spot(plain, place, &spot));
  OK(placet_reader_keep_placement, reader);
  OK(placet_net_read_bytes, placet_text_str(text), reader, NULL, &read);
  CHECK(placet_net_node_size(read) == 30);
  CHECK(placet_net_place_spot(read, place, &spot) && spot.centre.x == 40 && spot.label.y == -30);
  CHECK(placet_net_bend(read, PLACET_ARC_INHIBITOR, place, transition, 0, &bend) && bend.y == 120);
  CHECK(!placet_net_bend(read, PLACET_ARC_INHIBITOR, place, transition, 1, &bend));

  OK(placet_net_lay_out, plain, PLACET_DIRECTION_DOWN, NULL, &laid_out);
  CHECK(placet_net_place_spot(laid_out, place, &spot) && placet_net_transition_spot(laid_out, transition, &other));
  CHECK(spot.centre.y < other.centre.y);

  placet_net_free(built);
  placet_net_free(plain);
  placet_net_free(read);
  placet_net_free(laid_out);
  placet_text_free(text);
  placet_writer_free(writer);
  placet_reader_free(reader);
  placet_builder_free(builder);
  return 0;
}
