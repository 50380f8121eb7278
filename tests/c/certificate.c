/* Certificates of nets. */
#include "check.h"

int main(void) {
  placet_net *net;
  placet_checker *checker;
  placet_certified *certified;
  placet_certificate *fresh, *stored;
  placet_report *report;
  placet_text *value;
  placet_properties *properties = placet_properties_new();
  size_t first = 0;

  OK(placet_net_read_file, placet_cstr("tests/certificates/data/parts.net"), NULL, NULL, &net);
  OK(placet_properties_add_bound, properties, placet_cstr("idle"), &first, 1);
  OK(placet_checker_new, net, &checker);
  OK(placet_checker_certify, checker, properties, NULL, &certified);
  CHECK(placet_certified_is_certified(certified, 0) && !placet_certified_is_certified(certified, 1));
  OK(placet_certified_certificate, certified, &fresh);
  placet_certified_free(certified);
  OK(placet_certificate_check, fresh, NULL);
  OK(placet_certificate_value, fresh, 0, &value);
  CHECK(same_text(placet_text_str(value), "1"));

  OK(placet_certificate_read_file, placet_cstr("tests/certificates/data/parts-2.certificate"), net, NULL, &stored);
  placet_net_free(net);
  OK(placet_report_of_certificate, stored, NULL, &report);
  CHECK(strncmp(placet_report_text(report).ptr, "valid", 5) == 0);
  CHECK(placet_certificate_verdict(stored, 99) == PLACET_VERDICT_UNKNOWN);

  placet_text_free(value);
  placet_report_free(report);
  placet_certificate_free(fresh);
  placet_certificate_free(stored);
  placet_properties_free(properties);
  placet_checker_free(checker);
  return 0;
}
