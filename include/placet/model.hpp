// The next-state interface. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_MODEL_HPP
#define PLACET_MODEL_HPP

#include <algorithm>

#include "logic.hpp"

namespace placet {

/// Takes the successors that a host's function makes.
class Emit {
public:
  Emit(placet_emit emit, void *context, size_t group, size_t slots)
      : emit_(emit), context_(context), group_(group), slots_(slots) {}

  /// Passes on one successor, and gives whether more are wanted. If not, any more are dropped.
  bool operator()(Span<uint64_t> next) {
    if (next.size() != slots_) throw std::length_error("a successor has the wrong number of slots");
    return wanted_ = wanted_ && emit_(context_, group_, next.data()) == PLACET_OK;
  }

private:
  placet_emit emit_;
  void *context_;
  size_t group_, slots_;
  bool wanted_ = true;
};

/// A model whose states are vectors of slots, and whose steps are sorted into groups.
class Model : public Handle<placet_model> {
public:
  Model(Handle owned) : Handle(std::move(owned)) {}
  /// Each transition is a group. The slots are the places, and then the values of any variables.
  explicit Model(const Net &net) : Handle(call(placet_model_of_net, net)) {}

  /// The model of `function(size_t group, Span<uint64_t> state, Emit &emit)`. If `thread_safe`,
  /// several threads may call it at once.
  template <class Function>
  static Model of(std::vector<uint64_t> initial, size_t groups, Function function, bool thread_safe = false) {
    using Parts = std::pair<std::vector<uint64_t>, Function>;
    using Kept = detail::Kept<placet_model_callbacks, Parts>;
    const size_t slots = initial.size();
    auto shared = std::make_shared<Trap>();
    auto table = Kept::table(Parts(std::move(initial), std::move(function)), shared);
    table.slot_count = slots;
    table.group_count = groups;
    table.thread_safe = thread_safe;
    table.initial_state = [](void *user, uint64_t *state) {
      return Kept::run(user, [&](Parts &parts) { std::copy(parts.first.begin(), parts.first.end(), state); });
    };
    table.successors = [](void *user, size_t group, const uint64_t *state, placet_emit to, void *context) {
      return Kept::run(user, [&](Parts &parts) {
        Emit emit(to, context, group, parts.first.size());
        parts.second(group, Span(state, parts.first.size()), emit);
      });
    };
    Model model = call(placet_model_new, &table);
    model.trap = std::move(shared);
    return model;
  }

  auto slots() const { return numbers(placet_model_slot_count(get())); }
  auto groups() const { return numbers(placet_model_group_count(get())); }
  std::string slot_name(size_t slot) const { return call(placet_model_slot_name, *this, slot); }
  std::string group_name(size_t group) const { return call(placet_model_group_name, *this, group); }
  std::vector<size_t> reads(size_t group) const { return call(placet_model_reads, *this, group); }
  std::vector<size_t> writes(size_t group) const { return call(placet_model_writes, *this, group); }

  std::vector<uint64_t> initial_state() const {
    std::vector<uint64_t> state(slots().size());
    call(placet_model_initial_state, *this, state.data(), state.size());
    return state;
  }
  /// Calls `take(Span<uint64_t>)` with each successor by a step of the group, until it gives `false`.
  template <class Take> void successors(size_t group, Span<uint64_t> state, Take take) const {
    auto pass = [&](const uint64_t *next) { return detail::goes_on(take, Span(next, state.size())); };
    std::pair<decltype(pass) &, Trap> context(std::piecewise_construct, std::tie(pass), std::tuple());
    placet_emit emit = [](void *given, size_t, const uint64_t *next) {
      auto &own = *static_cast<decltype(context) *>(given);
      return own.second.run([&] { return own.first(next); });
    };
    placet_error *error = nullptr;
    detail::Frame frame;
    placet_model_successors(get(), group, state.data(), state.size(), emit, &context, &error);
    if (auto caught = context.second.take()) placet_error_free(error), std::rethrow_exception(caught);
    detail::finish(error, *this);
  }
};

/// A reachable state of a model, for one call of a visitor.
class ModelState {
public:
  ModelState(const placet_model_state *state, size_t slots) : state_(state), slots_(slots) {}

  Span<uint64_t> slots() const { return {placet_model_state_slots(state_), slots_}; }
  size_t successor_count() const { return placet_model_state_successor_count(state_); }
  /// The group of each step by which the search came here.
  std::vector<size_t> path() const {
    const auto run = call(placet_model_state_path, state_);
    return Span(placet_model_path_groups(run.get()), placet_model_path_length(run.get())).to_vector();
  }

private:
  const placet_model_state *state_;
  size_t slots_;
};

/// Lists the reachable states of a model.
class ModelExplorer : public Handle<placet_model_explorer> {
public:
  explicit ModelExplorer(const Model &model)
      : Handle(call(placet_model_explorer_new, model)), slots_(model.slots().size()) {}

  /// Searches in one `PLACET_SEARCH_*` order.
  ModelExplorer &order(uint32_t which) { return call(placet_model_explorer_set_order, *this, which), *this; }
  ModelExplorer &threads(size_t most) { return call(placet_model_explorer_set_threads, *this, most), *this; }

  Summary count(const Budget &budget = {}) const { return call(placet_model_explorer_count, *this, budget); }
  /// Calls `visitor(const ModelState &)` for each state, until it gives `false`. With several
  /// threads the calls come from any of them, one at a time.
  template <class Visitor> Summary visit(const Budget &budget, Visitor visitor) const {
    auto show = [&](const placet_model_state *state) { return detail::goes_on(visitor, ModelState(state, slots_)); };
    return call(placet_model_explorer_visit, *this, detail::visiting<placet_model_visitor>(show), budget);
  }

private:
  size_t slots_;
};

} // namespace placet

#endif
