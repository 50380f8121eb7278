// Certificates through the C++ wrapper.
#include "../c/check.h"
#include "placet.hpp"

using namespace placet;

int main() {
  const Net net = Reader().read_file("tests/certificates/data/parts.net");
  Properties properties;
  properties.add(Formula::parse("AG busy <= 1", net)).add(PLACET_PROPERTY_REVERSIBLE);
  const Certified certified = Checker(net).certify(properties);
  CHECK(certified.answers()[0].verdict == PLACET_VERDICT_TRUE && certified.is_certified(0));
  CHECK(certified.explanation(0) == "`idle + busy = 1` always" && certified.reason(0).empty());
  CHECK(!certified.is_certified(1) && !certified.reason(1).empty());

  std::string text = certified.certificate().text();
  const Certificate copy = Certificate::parse(text, net);
  copy.check();
  CHECK(copy.properties().size() == 1 && copy.verdict(0) == PLACET_VERDICT_TRUE && copy.value(0).empty());
  CHECK(copy.smt().find("(check-sat)") != std::string::npos && copy.net().places().size() == net.places().size());

  try {
    Certificate::parse(text.replace(text.rfind("<= 1"), 4, "<= 0"), net).check();
    CHECK(false);
  } catch (const Error &error) {
    CHECK(error.status == PLACET_ERROR_INVALID);
  }
}
