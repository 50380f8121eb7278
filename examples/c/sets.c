/* A third provider of sets for the backward search: plain lists of boxes. It is checked against
 * the contract, and then compared with the two built-in providers. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "placet.h"

#define MAX_VARIABLES 32

/* A set is a placet_regions list. Its boxes are worked on with a bound for every variable. */
typedef struct { placet_bound of[MAX_VARIABLES]; } box;

static size_t variable_count(void *user) { return *(size_t *)user; }

static box unpack(void *user, placet_region region) {
  box all;
  for (size_t v = 0; v < variable_count(user); v++) all.of[v] = (placet_bound){v, 0, PLACET_NO_LIMIT};
  for (size_t i = 0; i < region.count; i++) all.of[region.bounds[i].variable] = region.bounds[i];
  return all;
}

/* Narrows `part` to `other`, and tells whether anything is left. */
static bool narrow(box *part, placet_region other) {
  for (size_t i = 0; i < other.count; i++) {
    placet_bound *own = &part->of[other.bounds[i].variable];
    if (own->at_least < other.bounds[i].at_least) own->at_least = other.bounds[i].at_least;
    if (own->at_most > other.bounds[i].at_most) own->at_most = other.bounds[i].at_most;
    if (own->at_least > own->at_most) return false;
  }
  return true;
}

/* Whether `set` holds all of `part`: some box holds its least state, and the rest is held too. */
static bool covers(const placet_regions *set, box part) {
  for (size_t r = 0; r < placet_regions_count(set); r++) {
    placet_region member = placet_regions_get(set, r);
    bool holds_least = true;
    for (size_t i = 0; holds_least && i < member.count; i++) {
      uint64_t least = part.of[member.bounds[i].variable].at_least;
      holds_least = member.bounds[i].at_least <= least && least <= member.bounds[i].at_most;
    }
    if (!holds_least) continue;
    for (size_t i = 0; i < member.count; i++) {
      placet_bound bound = member.bounds[i];
      if (part.of[bound.variable].at_most <= bound.at_most) continue;
      box above = part;
      above.of[bound.variable].at_least = bound.at_most + 1;
      if (!covers(set, above)) return false;
      part.of[bound.variable].at_most = bound.at_most;
    }
    return true;
  }
  return false;
}

/* Adds to `into` the boxes of `from` that `known` does not hold. */
static int32_t add_new(void *user, placet_regions *into, const placet_regions *from, const placet_regions *known) {
  placet_status status = PLACET_OK;
  for (size_t r = 0; status == PLACET_OK && r < placet_regions_count(from); r++) {
    placet_region region = placet_regions_get(from, r);
    if (!covers(known, unpack(user, region))) status = placet_regions_add(into, region, NULL);
  }
  return status;
}

static int32_t give(int32_t status, placet_regions *set, void **out) {
  if (status == PLACET_OK) *out = set;
  else placet_regions_free(set);
  return status;
}

static int32_t begin(void *user, size_t variables) {
  *(size_t *)user = variables;
  return variables <= MAX_VARIABLES ? PLACET_OK : PLACET_ERROR_TOO_LARGE;
}

static void release(void *user, void *set) {
  (void)user;
  placet_regions_free(set);
}

static int32_t represent(void *user, const placet_regions *regions, void **out) {
  placet_regions *set = placet_regions_new();
  return give(add_new(user, set, regions, set), set, out);
}

static int32_t unite(void *user, void **set, const void *other) { return add_new(user, *set, other, *set); }

static int32_t intersect(void *user, const void *left, const void *right, void **out) {
  placet_regions *set = placet_regions_new();
  placet_status status = PLACET_OK;
  for (size_t l = 0; l < placet_regions_count(left); l++) {
    for (size_t r = 0; status == PLACET_OK && r < placet_regions_count(right); r++) {
      box both = unpack(user, placet_regions_get(left, l));
      if (narrow(&both, placet_regions_get(right, r)))
        status = placet_regions_add(set, (placet_region){both.of, variable_count(user)}, NULL);
    }
  }
  return give(status, set, out);
}

static int32_t difference(void *user, const void *left, const void *right, void **out) {
  placet_regions *set = placet_regions_new();
  return give(add_new(user, set, left, right), set, out);
}

static bool is_empty(void *user, const void *set) {
  (void)user;
  return placet_regions_count(set) == 0;
}

static int32_t pre(void *user, const placet_rule *rules, size_t count, const void *set, void **out) {
  placet_regions *found = placet_regions_new();
  int32_t status = PLACET_OK;
  for (size_t t = 0; t < count; t++)
    for (size_t r = 0; status == PLACET_OK && r < placet_regions_count(set); r++)
      status = placet_regions_add_predecessors(found, &rules[t], placet_regions_get(set, r), NULL, NULL);
  if (status == PLACET_OK) status = represent(user, found, out);
  placet_regions_free(found);
  return status;
}

static int32_t regions(void *user, const void *set, size_t limit, placet_regions *out) {
  (void)limit;
  return add_new(user, out, set, NULL);
}

static placet_set_size measure(void *user, const void *set) {
  size_t boxes = placet_regions_count(set);
  return (placet_set_size){boxes, boxes, boxes * variable_count(user) * sizeof(placet_bound)};
}

static void require(placet_status status, placet_error **error) {
  if (status == PLACET_OK) return;
  placet_str message = placet_error_message(*error);
  fprintf(stderr, "%.*s\n", (int)message.len, message.ptr);
  exit(1);
}

int main(void) {
  size_t variables = 0;
  placet_set_callbacks lists = {
      .size = sizeof lists, .user = &variables, .unit = placet_cstr("boxes"), .begin = begin,
      .release = release, .represent = represent, .unite = unite, .intersect = intersect,
      .difference = difference, .is_empty = is_empty, .pre = pre, .regions = regions, .measure = measure};
  const char *names[] = {"antichain", "tree", "list"};
  placet_sets *providers[] = {placet_sets_antichains(), placet_sets_sharing_trees(), NULL};
  placet_error *error = NULL;
  require(placet_sets_new(&lists, &providers[2], &error), &error);
  require(placet_sets_check(providers[2], NULL, &error), &error);

  placet_machine *machine;
  require(placet_machine_example(placet_cstr("dekker"), 1, &machine, &error), &error);
  bool all_safe = true;
  for (size_t p = 0; p < 3; p++) {
    placet_cover *cover;
    placet_profile profile;
    require(placet_machine_search(machine, providers[p], 3, true, NULL, &cover, &error), &error);
    all_safe &= placet_cover_verdict(cover) == PLACET_SAFETY_SAFE;
    if (placet_cover_profile(cover, &profile))
      printf("%-9s %" PRIu64 " steps, %" PRIu64 " %.*s, %.6f s\n", names[p], profile.steps, profile.units,
             (int)profile.unit.len, profile.unit.ptr, profile.seconds);
    placet_cover_free(cover);
    placet_sets_free(providers[p]);
  }
  placet_machine_free(machine);
  return all_safe ? 0 : 1;
}
