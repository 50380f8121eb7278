// The engines that answer properties of nets. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_ENGINES_HPP
#define PLACET_ENGINES_HPP

#include "certificate.hpp"
#include "graph.hpp"

namespace placet {

/// Answers properties and counts states with whichever engine gets there first.
class Checker : public Handle<placet_checker> {
public:
  explicit Checker(const Net &net) : Handle(call(placet_checker_new, net)) {}

  Checker &threads(size_t most) { return call(placet_checker_set_threads, *this, most), *this; }
  Checker &witnesses(bool wanted) { return call(placet_checker_set_witnesses, *this, wanted), *this; }

  Summary count(const Budget &budget = {}) const { return call(placet_checker_count, *this, budget); }
  std::vector<Answer> check(const Properties &properties, const Budget &budget = {}) const {
    return Answer::all(call(placet_checker_check, *this, properties, nullptr, budget));
  }
  /// Also gathers evidence for each verdict, and checks it.
  Certified certify(const Properties &properties, const Budget &budget = {}) const {
    return call(placet_checker_certify, *this, properties, budget);
  }
  /// Also calls `report(size_t, const Answer &)` as each is decided. `false` cancels the rest.
  template <class Report>
  std::vector<Answer> check_each(const Properties &properties, const Budget &budget, Report report) const {
    using Table = Callbacks<placet_answer_callbacks, Report>;
    Table callbacks(std::move(report), [](placet_answer_callbacks &table) {
      table.decided = [](void *user, size_t index, const placet_answer *answer) {
        return Table::run(user, [&](Report &to) { return detail::goes_on(to, index, Answer(answer)); });
      };
    });
    return Answer::all(call(placet_checker_check, *this, properties, callbacks, budget));
  }
};

/// A reachable marking, for one call of a visitor.
class State {
public:
  State(const placet_state *state, size_t places) : state_(state), places_(places) {}

  Span<uint64_t> marking() const { return {placet_state_marking(state_), places_}; }
  auto enabled() const {
    return Indexed(placet_state_enabled_count(state_),
                   [state = state_](size_t index) { return call(placet_state_enabled, state, index); });
  }
  Trace trace() const { return *Trace::of(call(placet_state_trace, state_).get()); }

private:
  const placet_state *state_;
  size_t places_;
};

/// Lists the reachable markings of a net, one by one.
class Explorer : public Handle<placet_explorer> {
public:
  explicit Explorer(const Net &net) : Handle(call(placet_explorer_new, net)), places_(net.places().size()) {}

  /// Searches in one `PLACET_SEARCH_*` order.
  Explorer &order(uint32_t which) { return call(placet_explorer_set_order, *this, which), *this; }
  Explorer &threads(size_t most) { return call(placet_explorer_set_threads, *this, most), *this; }
  /// Stores markings in one `PLACET_ENCODING_*`.
  Explorer &encoding(uint32_t which) { return call(placet_explorer_set_encoding, *this, which), *this; }
  Explorer &assume_bounded(bool assume) { return call(placet_explorer_set_assume_bounded, *this, assume), *this; }

  Summary count(const Budget &budget = {}) const { return call(placet_explorer_count, *this, budget); }
  Graph graph(const Budget &budget = {}) const {
    placet_graph *built = nullptr;
    placet_error *error = nullptr;
    detail::Frame frame;
    placet_explorer_graph(get(), budget.get(), &built, nullptr, &error);
    Graph owned{Handle<placet_graph>(built)};
    detail::finish(error, budget);
    return owned;
  }
  std::vector<Answer> check(const Properties &properties, const Budget &budget = {}) const {
    return Answer::all(call(placet_explorer_check, *this, properties, budget));
  }
  /// Calls `visitor(const State &)` for each marking, until it gives `false`. With several threads
  /// the calls come from any of them, one at a time.
  template <class Visitor> Summary visit(const Budget &budget, Visitor visitor) const {
    auto show = [&](const placet_state *state) { return detail::goes_on(visitor, State(state, places_)); };
    return call(placet_explorer_visit, *this, detail::visiting<placet_visitor>(show), budget);
  }

private:
  size_t places_;
};

/// Analyses a bounded net on decision diagrams.
class Symbolic : public Handle<placet_symbolic> {
public:
  explicit Symbolic(const Net &net) : Handle(call(placet_symbolic_new, net)) {}

  /// Uses only this order of the places, from the root of the diagram down.
  Symbolic &order(Span<size_t> places) {
    return call(placet_symbolic_set_order, *this, places.data(), places.size()), *this;
  }
  Symbolic &witnesses(bool wanted) { return call(placet_symbolic_set_witnesses, *this, wanted), *this; }

  Summary count(const Budget &budget = {}) const { return call(placet_symbolic_count, *this, budget); }
  std::vector<Answer> check(const Properties &properties, const Budget &budget = {}) const {
    return Answer::all(call(placet_symbolic_check, *this, properties, budget));
  }
};

/// Builds the complete prefix of a 1-safe net, and answers properties on it by SAT.
class Unfolder : public Handle<placet_unfolder> {
public:
  explicit Unfolder(const Net &net) : Handle(call(placet_unfolder_new, net)) {}

  /// Orders histories by one `PLACET_UNFOLD_ORDER_*`.
  Unfolder &order(uint32_t which) { return call(placet_unfolder_set_order, *this, which), *this; }
  /// Treats read arcs in one `PLACET_UNFOLD_ARCS_*` way.
  Unfolder &arcs(uint32_t which) { return call(placet_unfolder_set_arcs, *this, which), *this; }

  Handle<placet_prefix> unfold(const Budget &budget = {}) const { return call(placet_unfolder_unfold, *this, budget); }
  /// The merged process: from the prefix unless that is too large, or with no prefix at all.
  Handle<placet_merged> merge(const Budget &budget = {}) const { return call(placet_unfolder_merge, *this, false, budget); }
  Handle<placet_merged> merge_directly(const Budget &budget = {}) const {
    return call(placet_unfolder_merge, *this, true, budget);
  }
  std::vector<Answer> check(const Properties &properties, const Budget &budget = {}) const {
    return Answer::all(call(placet_unfolder_check, *this, properties, budget));
  }
};

} // namespace placet

#endif
