/* Counter machines, their evidence, and thread programs. */
#include "check.h"

static placet_cover *decide(const placet_machine *machine) {
  placet_cover *cover;
  OK(placet_machine_check, machine, NULL, &cover);
  return cover;
}

static void built_machine_has_a_witness(void) {
  placet_machine_builder *builder = placet_machine_builder_new();
  size_t idle, busy;
  OK(placet_machine_builder_add_variable, builder, placet_cstr("idle"), &idle);
  OK(placet_machine_builder_add_variable, builder, placet_cstr("busy"), &busy);
  placet_term both[] = {{idle, 1}, {busy, 1}};
  placet_update updates[] = {{idle, &both[0], 1, -1}, {busy, &both[1], 1, 1}};
  placet_rule enter = {{NULL, 0}, updates, 2};
  placet_bound none_busy = {busy, 0, 0}, three_busy = {busy, 3, PLACET_NO_LIMIT}, missing = {7, 1, 1};
  OK(placet_machine_builder_add_rule, builder, &enter);
  OK(placet_machine_builder_add_initial, builder, (placet_region){&none_busy, 1});
  OK(placet_machine_builder_add_target, builder, (placet_region){&three_busy, 1});
  OK(placet_machine_builder_add_invariant, builder, both, 2);
  placet_machine *machine;
  OK(placet_machine_builder_build, builder, &machine);
  OK(placet_machine_builder_add_target, builder, (placet_region){&missing, 1});
  CHECK(placet_machine_builder_build(builder, &machine, NULL) == PLACET_ERROR_INVALID);
  placet_machine_builder_free(builder);

  placet_cover *cover = decide(machine);
  CHECK(placet_cover_verdict(cover) == PLACET_SAFETY_UNSAFE && placet_cover_length(cover) == 3);
  uint64_t state[2];
  memcpy(state, placet_cover_initial(cover), sizeof state);
  for (size_t step = 0; step < 3; step++) OK(placet_machine_fire, machine, placet_cover_rules(cover)[step], state, 2);
  CHECK(state[idle] == 0 && state[busy] == 3);
  CHECK(placet_machine_fire(machine, 0, state, 2, NULL) == PLACET_ERROR_NOT_ENABLED);
  CHECK(same_text(placet_machine_variable_name(machine, busy), "busy"));
  CHECK(placet_machine_variable_name(machine, 2).len == 0);
  placet_cover_free(cover);
  placet_machine_free(machine);
}

static void certificate_outlives_its_machine(void) {
  placet_machine *machine;
  OK(placet_machine_read_file, placet_cstr("examples/machines/lock.spec"), NULL, &machine);
  placet_cover *cover = decide(machine);
  placet_machine_free(machine);
  placet_text *certificate;
  OK(placet_cover_certificate, cover, &certificate);
  placet_cover_free(cover);
  OK(placet_machine_read_file, placet_cstr("examples/machines/lock.spec"), NULL, &machine);
  OK(placet_machine_certify, machine, placet_text_str(certificate), NULL);
  CHECK(placet_machine_certify(machine, placet_cstr("placet certificate 1"), NULL, NULL) == PLACET_ERROR_INVALID);
  placet_text_free(certificate);
  placet_machine_free(machine);
}

static void program_has_a_schedule(void) {
  const char *text = "bool busy;\nthread T[*] {\n assume(!busy);\n busy = true;\n in: skip;\n}\nnever in >= 2;";
  placet_machine *machine;
  OK(placet_machine_parse, placet_cstr(text), PLACET_LANGUAGE_PROGRAM, NULL, &machine);
  placet_cover *cover = decide(machine);
  placet_thread_step step;
  CHECK(placet_cover_thread_count(cover) == 2 && same_text(placet_cover_thread_name(cover, 1), "T#2"));
  CHECK(placet_cover_thread_step(cover, 3, &step) && step.line == 4 && same_text(step.effect, "busy = true"));
  CHECK(!placet_cover_thread_step(cover, 4, &step) && placet_cover_violated_line(cover) == 7);
  placet_cover_free(cover);

  placet_text *stage;
  OK(placet_machine_text, machine, PLACET_LANGUAGE_GLOBAL_MACHINES, &stage);
  placet_machine_free(machine);
  OK(placet_machine_parse, placet_text_str(stage), PLACET_LANGUAGE_GLOBAL_MACHINES, NULL, &machine);
  placet_text_free(stage);
  placet_machine_free(machine);

  placet_error *error = NULL;
  text = "lock m;\nthread T { wait(m); }";
  CHECK(placet_machine_parse(placet_cstr(text), PLACET_LANGUAGE_PROGRAM, NULL, &machine, &error) == PLACET_ERROR_INVALID);
  CHECK(placet_error_line(error) == 2);
  placet_error_free(error);
}

static void count_call(void *calls) { ++*(int *)calls; }

static void bad_arguments_are_refused(void) {
  int destroyed = 0;
  placet_set_callbacks incomplete = {.size = sizeof incomplete, .user = &destroyed, .destroy = count_call};
  placet_sets *sets;
  CHECK(placet_sets_new(&incomplete, &sets, NULL) == PLACET_ERROR_INVALID && destroyed == 1);
  CHECK(placet_sets_new(&incomplete, NULL, NULL) == PLACET_ERROR_INVALID && destroyed == 2);
  placet_cover *cover;
  CHECK(placet_machine_check(NULL, NULL, &cover, NULL) == PLACET_ERROR_INVALID);
  CHECK(placet_cover_verdict(NULL) == PLACET_SAFETY_UNKNOWN && placet_cover_initial(NULL) == NULL);
  placet_machine *machine;
  OK(placet_machine_example, placet_machine_example_name(0), 1, &machine);
  sets = placet_sets_antichains();
  CHECK(placet_machine_search(machine, sets, 4, false, NULL, &cover, NULL) == PLACET_ERROR_INVALID);
  OK(placet_machine_search, machine, sets, 1, false, NULL, &cover);
  placet_service_profile service;
  CHECK(placet_cover_service(cover, 0, &service) && same_text(service.name, "represent") && service.calls == 2);
  placet_cover_free(cover);
  placet_sets_free(sets);
  placet_machine_free(machine);
}

static void deadlock(void) {
  placet_machine *program, *machine;
  placet_cover *cover;
  placet_thread_step step;
  OK(placet_machine_read_file, placet_cstr("examples/threads/transfer-deadlock.cbp"), NULL, &program);
  OK(placet_machine_with_deadlock, program, NULL, &machine);
  placet_machine_free(program);
  OK(placet_machine_check_minimal, machine, NULL, &cover);
  CHECK(placet_machine_written_position(machine, 3) == 3);
  CHECK(placet_cover_violation(cover) == PLACET_THREAD_FAULT_DEADLOCK && placet_cover_thread_count(cover) == 2);
  CHECK(placet_cover_has_fewest_threads(cover) && placet_cover_has_fewest_steps(cover));
  CHECK(placet_cover_blocked_step(cover, 1, &step) && same_text(step.effect, "needs checking"));
  CHECK(!placet_cover_blocked_step(cover, 2, &step));
  placet_cover_free(cover);
  placet_machine_free(machine);
}

int main(void) {
  deadlock();
  built_machine_has_a_witness();
  certificate_outlives_its_machine();
  program_has_a_schedule();
  bad_arguments_are_refused();
  return 0;
}
