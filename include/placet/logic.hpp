// Formulas, properties and results. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_LOGIC_HPP
#define PLACET_LOGIC_HPP

#include <initializer_list>

#include "net.hpp"

namespace placet {

/// A predicate on markings, or a CTL formula.
class Formula : public Handle<placet_formula> {
public:
  Formula(Handle owned) : Handle(std::move(owned)) {}

  static Formula parse(std::string_view text, const Net &net) { return call(placet_formula_parse, text, net); }
  static Formula at_least(size_t place, int64_t tokens) {
    const int64_t weight = 1;
    return call(placet_formula_sum, &place, &weight, size_t{1}, tokens, INT64_MAX);
  }
  /// Whether any of the transitions can fire.
  static Formula enabled(Span<size_t> transitions) {
    return call(placet_formula_enabled, transitions.data(), transitions.size());
  }
  /// Applies one `PLACET_OP_*`.
  template <class... Operands> static Formula apply(uint32_t op, const Operands &...operands) {
    const std::initializer_list<const placet_formula *> all{operands.get()...};
    return call(placet_formula_apply, op, all.begin(), all.size());
  }

  Formula operator!() const { return apply(PLACET_OP_NOT, *this); }
  Formula operator&(const Formula &other) const { return apply(PLACET_OP_AND, *this, other); }
  Formula operator|(const Formula &other) const { return apply(PLACET_OP_OR, *this, other); }
  Formula ef() const { return apply(PLACET_OP_EF, *this); }
  Formula ag() const { return apply(PLACET_OP_AG, *this); }

  /// The outermost `PLACET_OP_*`, and its operands. `placet_formula_places` and its like give the rest.
  uint32_t op() const { return placet_formula_operator(get()); }
  std::vector<Formula> operands() const {
    std::vector<Formula> all;
    for (size_t index : numbers(placet_formula_operand_count(get()))) all.push_back(call(placet_formula_operand, *this, index));
    return all;
  }

  bool evaluate(const Net &net, Span<uint64_t> marking) const {
    return call(placet_formula_evaluate, *this, net, marking.data(), marking.size());
  }
  std::string text(const Net &net) const { return call(placet_formula_text, *this, net); }
};

/// A formula of linear temporal logic.
class Ltl : public Handle<placet_ltl> {
public:
  Ltl(Handle owned) : Handle(std::move(owned)) {}

  static Ltl parse(std::string_view text, const Net &net) { return call(placet_ltl_parse, text, net); }
  /// The predicate holds in the current marking.
  static Ltl holds(const Formula &predicate) { return call(placet_ltl_from_predicate, predicate); }
  /// The next step is one of the transitions.
  static Ltl fires(Span<size_t> transitions) { return call(placet_ltl_fires, transitions.data(), transitions.size()); }
  /// Applies one `PLACET_LTL_*`.
  template <class... Operands> static Ltl apply(uint32_t op, const Operands &...operands) {
    const std::initializer_list<const placet_ltl *> all{operands.get()...};
    return call(placet_ltl_apply, op, all.begin(), all.size());
  }

  Ltl operator!() const { return apply(PLACET_LTL_NOT, *this); }
  Ltl operator&(const Ltl &other) const { return apply(PLACET_LTL_AND, *this, other); }
  Ltl operator|(const Ltl &other) const { return apply(PLACET_LTL_OR, *this, other); }
  Ltl next() const { return apply(PLACET_LTL_NEXT, *this); }
  Ltl finally() const { return apply(PLACET_LTL_FINALLY, *this); }
  Ltl globally() const { return apply(PLACET_LTL_GLOBALLY, *this); }
  Ltl until(const Ltl &goal) const { return apply(PLACET_LTL_UNTIL, *this, goal); }
  Ltl release(const Ltl &kept) const { return apply(PLACET_LTL_RELEASE, *this, kept); }
  Ltl weak_until(const Ltl &goal) const { return apply(PLACET_LTL_WEAK_UNTIL, *this, goal); }

  /// The outermost `PLACET_LTL_*`, and one of its operands.
  uint32_t op() const { return placet_ltl_operator(get()); }
  Ltl operand(size_t index) const { return call(placet_ltl_operand, *this, index); }

  std::string text(const Net &net) const { return call(placet_ltl_text, *this, net); }
  /// An automaton for the runs that satisfy it, as HOA text.
  std::string automaton(const Net &net, const Budget &budget = {}) const {
    return call(placet_ltl_automaton, *this, net, budget);
  }
};

/// A list of questions about a net.
class Properties : public Handle<placet_properties> {
public:
  Properties() : Handle(placet_properties_new()) {}
  Properties(Handle owned) : Handle(std::move(owned)) {}

  /// Asks one of the `PLACET_PROPERTY_*` questions.
  Properties &add(uint32_t which) { return call(placet_properties_add, *this, which), *this; }
  /// Asks whether the formula holds in the initial marking.
  Properties &add(const Formula &formula, std::string_view name = "") {
    return call(placet_properties_add_formula, *this, name, formula), *this;
  }
  /// Asks whether every fair run satisfies the formula.
  Properties &add(const Ltl &formula, std::string_view name = "") {
    return call(placet_properties_add_ltl, *this, name, formula), *this;
  }
  /// Asks for the most tokens that the places ever hold together.
  Properties &add_bound(Span<size_t> places, std::string_view name = "") {
    return call(placet_properties_add_bound, *this, name, places.data(), places.size()), *this;
  }
  /// Asks those of a Model Checking Contest file.
  Properties &add_file(std::string_view path, const Net &net, const Budget &budget = {}) {
    return call(placet_properties_add_file, *this, path, net, budget), *this;
  }

  size_t size() const { return placet_properties_count(get()); }
  std::string_view name(size_t index) const { return call(placet_properties_name, *this, index); }
};

/// What an engine found out about one property.
struct Answer {
  explicit Answer(const placet_answer *answer)
      : verdict(placet_answer_verdict(answer)), stop(placet_answer_stop(answer)),
        reason(view(placet_answer_reason(answer))), value(view(placet_answer_value(answer))),
        technique(view(placet_answer_technique(answer))), witness(Trace::of(placet_answer_witness(answer))) {}

  static std::vector<Answer> all(const Handle<placet_answers> &answers) {
    std::vector<Answer> copies;
    for (size_t index : numbers(placet_answers_count(answers.get()))) {
      copies.emplace_back(placet_answers_get(answers.get(), index));
    }
    return copies;
  }

  placet_verdict verdict;
  placet_stop stop;
  /// Why the verdict is unknown; a bound in decimal; what decided it. Each is empty if there is none.
  std::string reason, value, technique;
  std::optional<Trace> witness;
};

/// The size of a state space, in decimal. Unless the outcome is complete, each is a lower bound.
struct Summary {
  Summary(const Handle<placet_summary> &summary)
      : outcome(call(placet_summary_outcome, summary)), stop(call(placet_summary_stop, summary)),
        states(call(placet_summary_states, summary)), edges(call(placet_summary_edges, summary)),
        deadlocks(call(placet_summary_deadlocks, summary)),
        max_per_marking(call(placet_summary_max_per_marking, summary)),
        max_in_place(call(placet_summary_max_in_place, summary)),
        pump(Trace::of(call(placet_summary_pump, summary))) {}

  placet_outcome outcome;
  placet_stop stop;
  std::string states, edges, deadlocks, max_per_marking;
  uint64_t max_in_place;
  /// The run that shows the net to be unbounded.
  std::optional<Trace> pump;
};

} // namespace placet

#endif
