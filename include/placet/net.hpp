// Building, reading and firing nets. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_NET_HPP
#define PLACET_NET_HPP

#include "budget.hpp"

namespace placet {

/// The tokens in each place.
using Marking = std::vector<uint64_t>;

/// An immutable net with its initial marking.
class Net : public Handle<placet_net> {
public:
  Net(Handle owned) : Handle(std::move(owned)) {}

  /// Reads a net in the format of its extension. A `Reader` has options.
  static Net read_file(std::string_view path, const Budget &budget = {}) {
    return call(placet_net_read_file, path, nullptr, budget);
  }

  auto places() const { return numbers(placet_net_place_count(get())); }
  auto transitions() const { return numbers(placet_net_transition_count(get())); }
  std::string_view place_name(size_t place) const { return call(placet_net_place_name, *this, place); }
  std::string_view transition_name(size_t transition) const {
    return call(placet_net_transition_name, *this, transition);
  }
  std::optional<size_t> find_place(std::string_view name) const { return find(placet_net_find_place, name); }
  std::optional<size_t> find_transition(std::string_view name) const {
    return find(placet_net_find_transition, name);
  }

  /// The transition's `placet_arc`s of one `PLACET_ARC_*` kind.
  auto arcs(size_t transition, uint32_t kind) const {
    return Indexed(placet_net_arc_count(get(), transition, kind), [net = get(), transition, kind](size_t index) {
      return call(placet_net_arc, net, transition, kind, index);
    });
  }

  bool is_stochastic() const { return placet_net_is_stochastic(get()); }
  /// One of `PLACET_DELAY_*`.
  uint32_t delay_kind(size_t transition) const { return placet_net_delay_kind(get(), transition); }
  /// The transition's delay and priority as `NetBuilder::delay` reads them.
  std::string delay(size_t transition) const { return call(placet_net_delay, *this, transition); }
  uint64_t servers(size_t transition) const { return placet_net_servers(get(), transition); }
  /// The rate of one server of an exponential transition, or the weight of any other.
  double rate(size_t transition, Span<uint64_t> marking) const {
    double value = 0;
    return call(placet_net_rate, *this, transition, marking.data(), marking.size(), &value, nullptr), value;
  }
  uint32_t priority(size_t transition) const { return call(placet_net_priority, *this, transition); }
  /// The transitions that `NetBuilder::priority_over` put directly above `low`.
  std::vector<size_t> transitions_over(size_t low) const {
    std::vector<size_t> highs;
    for (size_t high = 0; placet_net_transition_over(get(), low, highs.size(), &high);) highs.push_back(high);
    return highs;
  }

  Span<uint64_t> initial_marking() const { return {placet_net_initial_marking(get()), places().size()}; }
  Net with_initial_marking(Span<uint64_t> marking) const {
    return call(placet_net_with_initial_marking, *this, marking.data(), marking.size());
  }
  /// The same net, in which these transitions have one `PLACET_FAIRNESS_*`.
  Net with_fairness(Span<size_t> transitions, uint32_t fairness) const {
    return call(placet_net_with_fairness, *this, transitions.data(), transitions.size(), fairness);
  }
  /// The same net without the aspects whose `PLACET_ASPECT_*` bits are set.
  Net without(uint32_t aspects) const { return call(placet_net_without, *this, aspects); }

  /// The unfolding of a folded net, with a set of `PLACET_COLOURS_*` options.
  Net unfold_colours(uint32_t options = 0, const Budget &budget = {}) const {
    return call(placet_net_unfold_colours, *this, options, budget);
  }
  /// A folded net with a node for each single colour or binding in `text`, for formulas to speak of.
  Net naming(std::string_view text) const { return call(placet_net_naming, *this, text); }
  /// For an unfolding: the folded net, and the nodes of that which these nodes come from.
  Net origin() const { return call(placet_origin_net, *this); }
  size_t place_origin(size_t place) const { return call(placet_origin_place, *this, place); }
  size_t transition_origin(size_t transition) const { return call(placet_origin_transition, *this, transition); }

  bool is_enabled(size_t transition, Span<uint64_t> marking) const {
    return call(placet_net_is_enabled, *this, transition, marking.data(), marking.size());
  }
  void fire(size_t transition, Marking &marking) const {
    call(placet_net_fire, *this, transition, marking.data(), marking.size());
  }
  /// The marking after firing `steps` from the initial one.
  Marking replay(Span<size_t> steps) const {
    Marking marking(places().size());
    call(placet_net_replay, *this, steps.data(), steps.size(), marking.data(), marking.size());
    return marking;
  }

  /// Writes the net in the format of the extension. If that fails, an old file stays whole.
  void write_file(std::string_view path, const Budget &budget = {}) const {
    call(placet_writer_write_file, call(placet_writer_new), *this, path, budget);
  }

private:
  template <class Find> std::optional<size_t> find(Find function, std::string_view name) const {
    size_t index = 0;
    return call(function, *this, name, &index) ? std::optional(index) : std::nullopt;
  }
};

/// Collects the places, transitions and arcs of a net.
class NetBuilder : public Handle<placet_builder> {
public:
  NetBuilder() : Handle(placet_builder_new()) {}

  size_t place(std::string_view name, uint64_t tokens = 0) {
    return call(placet_builder_add_place, *this, name, tokens);
  }
  size_t transition(std::string_view name) { return call(placet_builder_add_transition, *this, name); }

  /// Adds an arc of one `PLACET_ARC_*` kind.
  NetBuilder &arc(uint32_t kind, size_t place, size_t transition, uint64_t weight = 1) {
    return call(placet_builder_add_arc, *this, kind, place, transition, weight), *this;
  }
  NetBuilder &input(size_t place, size_t transition, uint64_t weight = 1) {
    return arc(PLACET_ARC_INPUT, place, transition, weight);
  }
  NetBuilder &output(size_t transition, size_t place, uint64_t weight = 1) {
    return arc(PLACET_ARC_OUTPUT, place, transition, weight);
  }
  NetBuilder &capacity(size_t place, uint64_t most) {
    return call(placet_builder_set_capacity, *this, place, most), *this;
  }

  /// `rate` firings a millisecond for each of `servers`, which may be `PLACET_SERVERS_INFINITE`.
  NetBuilder &exponential(size_t transition, double rate, uint64_t servers = 1) {
    return call(placet_builder_set_exponential, *this, transition, rate, servers), *this;
  }
  NetBuilder &immediate(size_t transition, double weight = 1) {
    return call(placet_builder_set_immediate, *this, transition, weight), *this;
  }
  /// Any delay, from its `.pn` text, such as "rate 2 * #queue" or "delay uniform(1, 3)".
  NetBuilder &delay(size_t transition, std::string_view text) {
    return call(placet_builder_set_delay, *this, transition, text), *this;
  }
  NetBuilder &priority(size_t transition, uint32_t level) {
    return call(placet_builder_set_priority, *this, transition, level), *this;
  }
  NetBuilder &priority_over(size_t high, size_t low) {
    return call(placet_builder_add_priority_over, *this, high, low), *this;
  }

  Net build() const { return call(placet_builder_build, *this); }
};

/// Options for reading nets.
class Reader : public Handle<placet_reader> {
public:
  Reader() : Handle(placet_reader_new()) {}

  /// Reads one `PLACET_FORMAT_*`, whatever the extension.
  Reader &format(uint32_t which) { return call(placet_reader_set_format, *this, which), *this; }
  /// Overrides a constant of the file.
  Reader &define(std::string_view name, int64_t value) {
    return call(placet_reader_define, *this, name, value), *this;
  }
  /// Leaves a coloured net folded. Otherwise it is read as its unfolding.
  Reader &folded() { return call(placet_reader_keep_folded, *this), *this; }
  /// Drops the aspects whose `PLACET_ASPECT_*` bits are set.
  Reader &ignore(uint32_t aspects) { return call(placet_reader_ignore, *this, aspects), *this; }

  Net read_file(std::string_view path, const Budget &budget = {}) const {
    return call(placet_net_read_file, path, *this, budget);
  }
  Net read_bytes(std::string_view contents, const Budget &budget = {}) const {
    return call(placet_net_read_bytes, contents, *this, budget);
  }
};

} // namespace placet

#endif
