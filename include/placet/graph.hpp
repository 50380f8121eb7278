// State graphs. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_GRAPH_HPP
#define PLACET_GRAPH_HPP

#include "logic.hpp"

namespace placet {

/// States with their markings, and the `placet_edge`s between them. State 0 is the initial one.
class Graph : public Handle<placet_graph> {
  auto edges_numbered(std::vector<size_t> indexes) const {
    const size_t count = indexes.size();
    return Indexed(count, [graph = get(), indexes = std::move(indexes)](size_t at) {
      return call(placet_graph_edge, graph, indexes.at(at));
    });
  }

public:
  Graph(Handle owned) : Handle(std::move(owned)) {}

  static Graph read_file(std::string_view path, const Budget &budget = {}) {
    return call(placet_graph_read_file, path, budget);
  }
  void write_file(std::string_view path, uint32_t format = PLACET_GRAPH_FORMAT_PLACET,
                  const Budget &budget = {}) const {
    call(placet_graph_write_file, *this, path, format, budget);
  }

  Net net() const { return call(placet_graph_net, *this); }
  bool is_complete() const { return placet_graph_is_complete(get()); }
  auto states() const { return numbers(placet_graph_state_count(get())); }
  auto edges() const {
    return Indexed(placet_graph_edge_count(get()),
                   [graph = get()](size_t index) { return call(placet_graph_edge, graph, index); });
  }
  auto successors(size_t state) const { return edges_numbered(call(placet_graph_edges_at, *this, state, false)); }
  auto predecessors(size_t state) const { return edges_numbered(call(placet_graph_edges_at, *this, state, true)); }
  auto shortest_path(size_t source, size_t target) const {
    return edges_numbered(call(placet_graph_shortest_path, *this, source, target));
  }
  std::vector<size_t> deadlocks() const { return call(placet_graph_deadlocks, *this); }

  /// Throws for a state with ω, which `placet_graph_marking` can flag.
  Marking marking(size_t state) const {
    Marking tokens(net().places().size());
    call(placet_graph_marking, *this, state, tokens.data(), nullptr, tokens.size());
    return tokens;
  }

  std::vector<Answer> check(const Properties &properties, const Budget &budget = {}) const {
    return Answer::all(call(placet_graph_check, *this, properties, budget));
  }
  /// The states in which a CTL formula holds.
  std::vector<size_t> satisfying(const Formula &formula, const Budget &budget = {}) const {
    return call(placet_graph_satisfying, *this, formula, budget);
  }
};

} // namespace placet

#endif
