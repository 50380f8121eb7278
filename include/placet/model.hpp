// The next-state interface. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_MODEL_HPP
#define PLACET_MODEL_HPP

#include <algorithm>
#include <functional>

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

/// What a host may say of its model besides its steps. A list of slots that is not given has all.
struct ModelDetails {
  using Slots = std::optional<std::vector<size_t>>;
  struct Group {
    std::string name;
    /// The slots that decide its steps, and those that they may change.
    Slots reads{}, writes{};
    /// Labels that all hold wherever it has a step.
    std::vector<size_t> guards{};
  };
  /// A condition on a state, which formulas can name.
  struct Label {
    std::string name;
    std::function<bool(Span<uint64_t>)> holds;
    Slots reads{};
  };

  /// The names of the first slots.
  std::vector<std::string> slots;
  std::vector<Group> groups;
  std::vector<Label> labels;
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
    return make(Parts<Function>{std::move(initial), {}, std::move(function)}, groups, thread_safe);
  }
  /// The same with names, dependencies and labels. It has one group for each of `details.groups`.
  template <class Function>
  static Model described(std::vector<uint64_t> initial, ModelDetails details, Function function, bool thread_safe = false) {
    const size_t groups = details.groups.size();
    return make(Parts<Function>{std::move(initial), std::move(details), std::move(function)}, groups, thread_safe);
  }

  auto slots() const { return numbers(placet_model_slot_count(get())); }
  auto groups() const { return numbers(placet_model_group_count(get())); }
  auto labels() const { return numbers(placet_model_label_count(get())); }
  std::string slot_name(size_t slot) const { return call(placet_model_slot_name, *this, slot); }
  std::string group_name(size_t group) const { return call(placet_model_group_name, *this, group); }
  std::vector<size_t> reads(size_t group) const { return call(placet_model_reads, *this, group); }
  std::vector<size_t> writes(size_t group) const { return call(placet_model_writes, *this, group); }
  std::vector<size_t> guards(size_t group) const { return call(placet_model_guards, *this, group); }
  std::string label_name(size_t label) const { return call(placet_model_label_name, *this, label); }
  std::vector<size_t> label_reads(size_t label) const { return call(placet_model_label_reads, *this, label); }
  bool label(size_t label, Span<uint64_t> state) const {
    return call(placet_model_label, *this, label, state.data(), state.size());
  }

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

private:
  template <class Function> struct Parts {
    std::vector<uint64_t> initial;
    ModelDetails details;
    Function function;
  };

  static bool lists(const std::vector<size_t> &items, size_t item) {
    return std::find(items.begin(), items.end(), item) != items.end();
  }
  static bool covers(const ModelDetails::Slots &slots, size_t slot) { return !slots || lists(*slots, slot); }
  static placet_str lend(const std::string &name) { return {name.data(), name.size()}; }
  template <class Kept> static const ModelDetails &details(void *user) { return static_cast<Kept *>(user)->value.details; }

  template <class Own> static Model make(Own parts, size_t groups, bool thread_safe) {
    using Kept = detail::Kept<placet_model_callbacks, Own>;
    const size_t slots = parts.initial.size(), labels = parts.details.labels.size();
    const bool is_described = !parts.details.groups.empty();
    for (auto &names = parts.details.slots; is_described && names.size() < slots;) {
      names.push_back("slot" + std::to_string(names.size()));
    }
    auto shared = std::make_shared<Trap>();
    auto table = Kept::table(std::move(parts), shared);
    table.slot_count = slots;
    table.group_count = groups;
    table.label_count = labels;
    table.thread_safe = thread_safe;
    table.initial_state = [](void *user, uint64_t *state) {
      return Kept::run(user, [&](Own &own) { std::copy(own.initial.begin(), own.initial.end(), state); });
    };
    table.successors = [](void *user, size_t group, const uint64_t *state, placet_emit to, void *context) {
      return Kept::run(user, [&](Own &own) {
        Emit emit(to, context, group, own.initial.size());
        own.function(group, Span(state, own.initial.size()), emit);
      });
    };
    table.label = [](void *user, size_t label, const uint64_t *state, bool *holds) {
      return Kept::run(user, [&](Own &own) { *holds = own.details.labels[label].holds(Span(state, own.initial.size())); });
    };
    table.label_name = [](void *user, size_t label) { return lend(details<Kept>(user).labels[label].name); };
    table.label_reads = [](void *user, size_t label, size_t slot) { return covers(details<Kept>(user).labels[label].reads, slot); };
    if (is_described) {
      table.slot_name = [](void *user, size_t slot) { return lend(details<Kept>(user).slots[slot]); };
      table.group_name = [](void *user, size_t group) { return lend(details<Kept>(user).groups[group].name); };
      table.reads = [](void *user, size_t group, size_t slot) { return covers(details<Kept>(user).groups[group].reads, slot); };
      table.writes = [](void *user, size_t group, size_t slot) { return covers(details<Kept>(user).groups[group].writes, slot); };
      table.is_guard = [](void *user, size_t group, size_t label) { return lists(details<Kept>(user).groups[group].guards, label); };
    }
    Model model = call(placet_model_new, &table);
    model.trap = std::move(shared);
    return model;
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
