/* The README's program: how many states do the philosophers have? */
#include <stdio.h>
#include <placet.h>

int main(void) {
  placet_net *net = NULL; placet_checker *checker = NULL; placet_summary *count = NULL; placet_error *error = NULL;
  bool failed = placet_net_read_file(placet_cstr("examples/nets/philosophers.pn"), NULL, NULL, &net, &error) ||
                placet_checker_new(net, &checker, &error) || placet_checker_count(checker, NULL, &count, &error);
  placet_str text = failed ? placet_error_message(error) : placet_summary_states(count);
  printf("%.*s\n", (int)text.len, text.ptr);
  placet_summary_free(count); placet_checker_free(checker); placet_net_free(net); placet_error_free(error);
}
