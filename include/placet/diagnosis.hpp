// Which faults the labels that were seen imply. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_DIAGNOSIS_HPP
#define PLACET_DIAGNOSIS_HPP

#include "report.hpp"

namespace placet {

/// What an observation says about each fault. Positions are those of the diagnoser's faults.
class Diagnosis : public Handle<placet_diagnosis> {
public:
  Diagnosis(Handle owned) : Handle(std::move(owned)) {}

  placet_verdict explained() const { return placet_diagnosis_explained(get()); }
  /// One of the `PLACET_FAULT_*`.
  uint32_t status(size_t position) const { return placet_diagnosis_status(get(), position); }
  /// An explanation that `fires` the fault, or one that does not.
  std::optional<Trace> run(size_t position, bool fires) const {
    return Trace::of(placet_diagnosis_run(get(), position, fires));
  }
  Report report() const { return call(placet_report_of_diagnosis, *this); }
};

/// Whether each fault always shows in the end.
class Diagnosability : public Handle<placet_diagnosability> {
public:
  Diagnosability(Handle owned) : Handle(std::move(owned)) {}

  placet_verdict verdict(size_t position) const { return placet_diagnosability_verdict(get(), position); }
  /// Of the two endless runs that look alike, the one that `fires` the fault, or the other.
  std::optional<Trace> run(size_t position, bool fires) const {
    return Trace::of(placet_diagnosability_run(get(), position, fires));
  }
  Report report() const { return call(placet_report_of_diagnosability, *this); }
};

/// A diagnosis that takes one label at a time.
class Monitor : public Handle<placet_monitor> {
public:
  Monitor(Handle owned) : Handle(std::move(owned)) {}

  /// The order among sensors is ignored.
  Monitor &observe(std::string_view label, size_t sensor = 0) {
    return call(placet_monitor_observe, *this, sensor, label), *this;
  }
  /// The statuses alone, and the statuses with explanations.
  Diagnosis diagnosis(const Budget &budget = {}) { return call(placet_monitor_diagnosis, *this, false, budget); }
  Diagnosis explain(const Budget &budget = {}) { return call(placet_monitor_diagnosis, *this, true, budget); }
};

/// A net with the transitions that are its faults.
class Diagnoser : public Handle<placet_diagnoser> {
public:
  Diagnoser(const Net &net, Span<size_t> faults)
      : Handle(call(placet_diagnoser_new, net, faults.data(), faults.size())) {}

  /// The transitions that are not seen, besides the net's silent ones.
  Diagnoser &hidden(Span<size_t> transitions) {
    return call(placet_diagnoser_set_hidden, *this, transitions.data(), transitions.size()), *this;
  }

  Monitor monitor() const { return call(placet_monitor_new, *this); }
  Diagnosability diagnosability(const Budget &budget = {}) const {
    return call(placet_diagnoser_diagnosability, *this, budget);
  }
};

} // namespace placet

#endif
