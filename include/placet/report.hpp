// Results as text and as JSON. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_REPORT_HPP
#define PLACET_REPORT_HPP

#include "logic.hpp"

namespace placet {

/// A result as the `placet` command prints it, from any `call(placet_report_of_..., ...)`.
class Report : public Handle<placet_report> {
public:
  Report(Handle owned) : Handle(std::move(owned)) {}

  std::string text() const { return std::string(call(placet_report_text, *this)); }
  std::string json() const { return std::string(call(placet_report_json, *this)); }
  /// Whether every question has an answer, whatever the verdict.
  bool is_answered() const { return placet_report_is_answered(get()); }
};

} // namespace placet

#endif
