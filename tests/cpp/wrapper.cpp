// The C++ wrapper: ownership, ranges, errors, and exceptions from callbacks.
#include <set>
#include <thread>

#include "../c/check.h"
#include "placet.hpp"

using namespace placet;

namespace {

struct Mine {};

template <class Expected, class Body> bool throws(Body body) {
  try {
    body();
  } catch (const Expected &) {
    return true;
  }
  return false;
}

Net philosophers(int64_t count) { return Reader().define("n", count).read_file("examples/nets/philosophers.pn"); }

void builds_and_fires() {
  NetBuilder builder;
  const size_t left = builder.place("left", 2), right = builder.place("right"), move = builder.transition("move");
  const Net net = builder.input(left, move).output(move, right, 3).build();
  Marking marking = net.initial_marking().to_vector();
  net.fire(move, marking);
  CHECK((marking == Marking{1, 3}) && net.is_enabled(move, marking));
  CHECK(net.find_place("right") == right && !net.find_transition("right"));
  CHECK(net.arcs(move, PLACET_ARC_OUTPUT)[0].weight == 3);
  CHECK(Explorer(net.with_initial_marking(marking)).count().states == "2");
  CHECK((Formula::at_least(right, 3) & !Formula::at_least(left, 2)).evaluate(net, marking));
  CHECK(Symbolic(net).check(Properties().add_bound(std::vector{right})).front().value == "6");
}

void reports_errors() {
  try {
    Reader().format(PLACET_FORMAT_PNUT).read_bytes("t: a -> b\nu: -> -> c");
    CHECK(false);
  } catch (const Error &error) {
    CHECK(error.status == PLACET_ERROR_SYNTAX && error.line == 2);
  }
  CHECK(throws<Error>([] { Explorer(philosophers(3)).order(99); }));
}

void engines_agree() {
  const Net net = philosophers(4);
  Properties properties;
  properties.add(PLACET_PROPERTY_DEADLOCK).add(Formula::parse("AG fork_free0 + fork_busy0 <= 1", net), "fork");
  const Graph graph = Explorer(net).graph();
  for (const auto &answers : {Explorer(net).check(properties), Symbolic(net).check(properties),
                              Checker(net).check(properties), graph.check(properties)}) {
    CHECK(answers[0].verdict == PLACET_VERDICT_TRUE && answers[1].verdict == PLACET_VERDICT_TRUE);
    CHECK(net.replay(answers[0].witness->steps) == graph.marking(graph.deadlocks().front()));
  }
  size_t edges = 0;
  for (size_t state : graph.states()) {
    for (placet_edge edge : graph.successors(state)) edges += edge.source == state;
  }
  CHECK(edges == graph.edges().size() && std::to_string(edges) == Checker(net).count().edges);

  std::set<Marking> seen;
  Explorer(net).visit({}, [&](const State &state) { seen.insert(net.replay(state.trace().steps)); });
  CHECK(seen.size() == 80 && ModelExplorer(Model(net)).count().states == "80");
  CHECK(Explorer(net).visit({}, [](const State &state) { return !state.enabled().empty(); }).stop ==
        PLACET_STOP_CANCELLED);
}

void reaches_every_function() {
  const Graph graph = Explorer(philosophers(3)).graph();
  std::string saved;
  call(placet_graph_write_to, graph, output([&](std::string_view bytes) { saved += bytes; }),
       PLACET_GRAPH_FORMAT_PLACET, nullptr);
  CHECK(Graph(call(placet_graph_read_bytes, saved, nullptr)).states().size() == 26);
  const std::string svg = call(placet_picture_svg, call(placet_picture_of_graph, graph), nullptr);
  CHECK(svg.find("<svg") != std::string::npos);
  const auto cover = call(placet_machine_check, call(placet_machine_read_file, "examples/machines/lock.spec", nullptr), nullptr);
  CHECK(call(placet_cover_verdict, cover) == PLACET_SAFETY_SAFE);
}

void exceptions_come_back() {
  const Net net = philosophers(8);
  int visits = 0;
  const auto late = [&](const auto &) {
    if (++visits == 5000) throw Mine{};
  };
  CHECK(throws<Mine>([&] { Explorer(net).threads(2).visit({}, late); }) && visits == 5000);
  CHECK(throws<Mine>([&] {
    Checker(philosophers(3)).check_each(Properties().add(PLACET_PROPERTY_DEADLOCK), {},
                                        [](size_t, const Answer &) { throw Mine{}; });
  }));
  CHECK(throws<Mine>([&] {
    call(placet_graph_write_to, Explorer(philosophers(3)).graph(), output([](std::string_view) { throw Mine{}; }),
         PLACET_GRAPH_FORMAT_AUT, nullptr);
  }));

  const Model endless = Model::of({0}, 1, [](size_t, Span<uint64_t> state, Emit &emit) {
    emit(std::vector{state[0] + 1});
  });
  Budget budget;
  budget.on_progress([](const Progress &) { throw Mine{}; });
  CHECK(throws<Mine>([&] { ModelExplorer(endless).count(budget); }));
  CHECK(throws<Mine>([&] { endless.successors(0, endless.initial_state(), [](Span<uint64_t>) { throw Mine{}; }); }));

  const Model failing = Model::of({0}, 1, [](size_t, Span<uint64_t>, Emit &) { throw Mine{}; }, true);
  CHECK(throws<Mine>([&] { ModelExplorer(failing).threads(2).count(); }));
}

void cancels_from_another_thread() {
  const Budget budget;
  const Net net = philosophers(30);
  std::thread other([&] { budget.cancel(); });
  const Summary summary = Explorer(net).count(budget);
  other.join();
  CHECK(summary.outcome == PLACET_OUTCOME_STOPPED && summary.stop == PLACET_STOP_CANCELLED);
}

} // namespace

int main() {
  builds_and_fires();
  reports_errors();
  engines_agree();
  reaches_every_function();
  exceptions_come_back();
  cancels_from_another_thread();
}
