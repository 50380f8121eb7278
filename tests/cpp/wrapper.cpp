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

void lists_are_items() {
  NetBuilder builder;
  const size_t full = builder.place("full", 1), empty = builder.place("empty");
  builder.place("spare", 4);
  const size_t move = builder.transition("move");
  const Net net = builder.input(full, move).output(move, empty).build();
  CHECK(Checker(net).check(Properties().add_bound({0, 2})).front().value == "5");
  CHECK(Checker(net).check(Properties().add_bound({0, 0})).front().value != "0");
  CHECK((net.replay({0}) == Marking{0, 1, 4}) && (net.replay({}) == Marking{1, 0, 4}));
  CHECK(throws<std::invalid_argument>([] { Span<size_t>(nullptr, 2); }));

  const Model jump = Model::of({1, 1}, 1, [](size_t, Span<uint64_t>, Emit &emit) { emit({0, 2}); });
  CHECK(ModelExplorer(jump).count().states == "2");
}

void integers_are_conditions() {
  const Net net = philosophers(3);
  int visits = 0;
  CHECK(Explorer(net).visit({}, [&](const State &) { return ++visits; }).outcome == PLACET_OUTCOME_COMPLETE);
  CHECK(ModelExplorer(Model(net)).visit({}, [&](const ModelState &) { return visits -= 2; }).stop == PLACET_STOP_CANCELLED);
  CHECK(visits == 0);
  CHECK(Explorer(net).visit({}, [](const State &) { return PLACET_OK; }).states == "26");
  const auto answers = Checker(net).check_each(Properties().add(PLACET_PROPERTY_DEADLOCK).add(PLACET_PROPERTY_LIVE), {},
                                               [](size_t index, const Answer &) { return index + 1; });
  CHECK(answers[0].verdict == PLACET_VERDICT_TRUE && answers[1].verdict == PLACET_VERDICT_FALSE);
}

void exceptions_stay_in_their_call() {
  bool broken = true;
  const auto step = [&](size_t, Span<uint64_t> state, Emit &emit) {
    if (broken) throw Mine{};
    emit({(state[0] + 1) % 3});
  };
  const Model model = Model::of({0}, 1, step, true);
  for (size_t threads : {1, 2}) {
    auto explorer = call(placet_model_explorer_new, model);
    call(placet_model_explorer_set_threads, explorer, threads);
    broken = true;
    CHECK(throws<Mine>([&] { call(placet_model_explorer_count, explorer, nullptr); }));
    placet_summary *none = nullptr;
    CHECK(placet_model_explorer_count(explorer.get(), nullptr, &none, nullptr) == PLACET_ERROR_CALLBACK);
    broken = false;
    CHECK(model.initial_state().size() == 1 && ModelExplorer(model).count().states == "3");
  }
}

void reports_as_the_command_does() {
  const Net net = philosophers(3);
  const Report report = call(placet_report_of_summary, net, call(placet_checker_count, Checker(net), nullptr));
  CHECK(report.is_answered() && report.json().find(R"("states":"26")") != std::string::npos);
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
  lists_are_items();
  integers_are_conditions();
  exceptions_stay_in_their_call();
  reports_as_the_command_does();
  cancels_from_another_thread();
}
