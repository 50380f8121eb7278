// Errors, ownership and calls. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_CORE_HPP
#define PLACET_CORE_HPP

#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../placet.h"
#include "ranges.hpp"

namespace placet {

/// The transitions of a run, whose end repeats forever if it has a `loop_start`.
struct Trace {
  std::vector<size_t> steps;
  std::optional<size_t> loop_start;

  /// A copy of a lent trace, or nothing for null.
  static std::optional<Trace> of(const placet_trace *trace) {
    if (!trace) return std::nullopt;
    Trace copy{Span(placet_trace_steps(trace), placet_trace_length(trace)).to_vector(), {}};
    if (size_t start; placet_trace_loop_start(trace, &start)) copy.loop_start = start;
    return copy;
  }

  auto begin() const { return steps.begin(); }
  auto end() const { return steps.end(); }
};

inline std::string_view view(placet_str text) { return {text.ptr, text.len}; }

/// Why a call failed. A line or a column of 0 is not known.
class Error : public std::runtime_error {
public:
  explicit Error(const placet_error *error)
      : std::runtime_error(std::string(view(placet_error_message(error)))),
        status(placet_error_status(error)), line(placet_error_line(error)),
        column(placet_error_column(error)), trace(Trace::of(placet_error_trace(error))) {
    if (size_t at; placet_error_place(error, &at)) place = at;
  }

  placet_status status;
  size_t line, column;
  std::optional<Trace> trace;
  std::optional<size_t> place;
};

/// Keeps an exception from unwinding out of a callback, until the library has returned.
class Trap {
public:
  /// Runs `body`, and gives the status for the library. `body` gives nothing, a status, or a `bool`
  /// that is `false` to ask for a stop.
  template <class Body> int32_t run(Body &&body) noexcept {
    try {
      if constexpr (std::is_void_v<decltype(body())>) return body(), PLACET_OK;
      else if constexpr (std::is_same_v<decltype(body()), bool>) return body() ? PLACET_OK : PLACET_STOPPED;
      else return body();
    } catch (...) {
      std::lock_guard lock(mutex_);
      if (!caught_) caught_ = std::current_exception();
      return PLACET_ERROR_CALLBACK;
    }
  }

  /// Takes the first exception that was caught, if any was.
  std::exception_ptr take() {
    std::lock_guard lock(mutex_);
    return std::exchange(caught_, nullptr);
  }

private:
  std::mutex mutex_;
  std::exception_ptr caught_;
};

namespace detail {

struct Free {
#define PLACET_OWNED(name) \
  void operator()(placet_##name *handle) const { placet_##name##_free(handle); }
  PLACET_OWNED(answers) PLACET_OWNED(approximator) PLACET_OWNED(budget) PLACET_OWNED(builder)
  PLACET_OWNED(checker) PLACET_OWNED(components) PLACET_OWNED(cover) PLACET_OWNED(coverability_set)
  PLACET_OWNED(decisions) PLACET_OWNED(encoding) PLACET_OWNED(error) PLACET_OWNED(explorer)
  PLACET_OWNED(findings) PLACET_OWNED(formula) PLACET_OWNED(graph) PLACET_OWNED(hypergraph)
  PLACET_OWNED(indexes) PLACET_OWNED(label_bounds) PLACET_OWNED(ltl) PLACET_OWNED(machine)
  PLACET_OWNED(machine_builder) PLACET_OWNED(model) PLACET_OWNED(model_explorer)
  PLACET_OWNED(model_path) PLACET_OWNED(net) PLACET_OWNED(patterns) PLACET_OWNED(performance)
  PLACET_OWNED(petri_graph) PLACET_OWNED(picture) PLACET_OWNED(plot) PLACET_OWNED(prefix)
  PLACET_OWNED(prefix_solver) PLACET_OWNED(printer) PLACET_OWNED(properties) PLACET_OWNED(reader)
  PLACET_OWNED(recording) PLACET_OWNED(reduction) PLACET_OWNED(regions) PLACET_OWNED(replay)
  PLACET_OWNED(replies) PLACET_OWNED(session) PLACET_OWNED(sets) PLACET_OWNED(simulation)
  PLACET_OWNED(simulator) PLACET_OWNED(soundness) PLACET_OWNED(statistics) PLACET_OWNED(summary)
  PLACET_OWNED(symbolic) PLACET_OWNED(system) PLACET_OWNED(system_builder) PLACET_OWNED(text)
  PLACET_OWNED(system_certificate)
  PLACET_OWNED(trace) PLACET_OWNED(unfolder) PLACET_OWNED(value) PLACET_OWNED(vectors)
  PLACET_OWNED(writer) PLACET_OWNED(certificate) PLACET_OWNED(certified)
  PLACET_OWNED(diagnosability) PLACET_OWNED(diagnoser) PLACET_OWNED(diagnosis)
  PLACET_OWNED(merged) PLACET_OWNED(monitor)
  PLACET_OWNED(report) PLACET_OWNED(sweep)
  PLACET_OWNED(markov_analyser) PLACET_OWNED(markov_measures)
  PLACET_OWNED(model_checker) PLACET_OWNED(step_table) PLACET_OWNED(cluster)
#undef PLACET_OWNED
};

/// An argument that stands for callbacks, whose exceptions a call must throw again.
struct Trapping {
  std::shared_ptr<Trap> trap;
};

/// A call into the library that this thread is in. Models and budgets outlive calls and are shared
/// between them, so what their callbacks throw belongs here, and not to them.
class Frame {
public:
  Frame() : outer_(std::exchange(innermost, this)) {}
  Frame(const Frame &) = delete;
  ~Frame() { innermost = outer_; }

  static inline thread_local Frame *innermost = nullptr;
  Trap trap;

private:
  Frame *outer_;
};

/// Calls a host's function, and gives whether the run goes on. Only a `placet_status` is a status:
/// any other result is read as a condition, so 0 is `false`.
template <class Function, class... Arguments> auto goes_on(Function &function, Arguments &&...arguments) {
  using Result = std::decay_t<std::invoke_result_t<Function &, Arguments...>>;
  if constexpr (std::is_same_v<Result, placet_status>) return function(std::forward<Arguments>(arguments)...);
  else if constexpr (std::is_void_v<Result>) return function(std::forward<Arguments>(arguments)...), true;
  else return static_cast<bool>(function(std::forward<Arguments>(arguments)...));
}

} // namespace detail

/// Owns any handle of the C API.
template <class T> class Handle : public detail::Trapping {
public:
  explicit Handle(T *owned) : owned_(owned) {}
  T *get() { return owned_.get(); }
  const T *get() const { return owned_.get(); }

private:
  std::unique_ptr<T, detail::Free> owned_;
};

/// A callback table for one call, with the function that its members call.
template <class Table, class Function> class Callbacks : public detail::Trapping {
public:
  /// `fill` sets the members of the table that follow `destroy`.
  template <class Fill>
  Callbacks(Function function, Fill fill) : Trapping{std::make_shared<Trap>()}, function_(std::move(function)) {
    table_.size = sizeof table_;
    table_.user = this;
    fill(table_);
  }
  Callbacks(const Callbacks &) = delete;

  const Table *get() const { return &table_; }

  /// Gives the function to `body`, for the table's `user`.
  template <class Body> static int32_t run(void *user, Body body) noexcept {
    auto &self = *static_cast<Callbacks *>(user);
    return self.trap->run([&] { return body(self.function_); });
  }

private:
  Function function_;
  Table table_{};
};

namespace detail {

template <class T> auto lower(T &&value) {
  using Plain = std::decay_t<T>;
  if constexpr (std::is_base_of_v<Trapping, Plain>) return value.get();
  else if constexpr (std::is_null_pointer_v<Plain>) return nullptr;
  else if constexpr (std::is_convertible_v<T, std::string_view>) {
    std::string_view text = value;
    return placet_str{text.data(), text.size()};
  } else return value;
}

template <class T> auto lift(T value) {
  if constexpr (std::is_same_v<T, placet_str>) return view(value);
  else if constexpr (std::is_same_v<T, placet_text *>) {
    const Handle text(value);
    return std::string(view(placet_text_str(value)));
  } else if constexpr (std::is_same_v<T, placet_indexes *>) {
    const Handle indexes(value);
    return Span(placet_indexes_items(value), placet_indexes_count(value)).to_vector();
  } else if constexpr (std::is_pointer_v<T> && !std::is_const_v<std::remove_pointer_t<T>>) return Handle(value);
  else return value;
}

template <class T> std::true_type outlives_calls(const Handle<T> *);
std::false_type outlives_calls(const void *);

/// Throws what a callback threw in the innermost call, or else the error.
template <class... Arguments> void finish(placet_error *error, const Arguments &...arguments) {
  const Handle owned(error);
  std::exception_ptr caught = Frame::innermost ? Frame::innermost->trap.take() : nullptr;
  [[maybe_unused]] auto take = [&](const auto &argument) {
    if constexpr (std::is_base_of_v<Trapping, std::decay_t<decltype(argument)>>) {
      // A handle's trap holds what the library's own threads threw, in whichever call failed by it.
      const bool is_ours = !decltype(outlives_calls(&argument))::value || placet_error_status(error) == PLACET_ERROR_CALLBACK;
      if (auto one = is_ours && argument.trap ? argument.trap->take() : nullptr; !caught) caught = one;
    }
  };
  (take(arguments), ...);
  if (caught) std::rethrow_exception(caught);
  if (error) throw Error(error);
}

/// A handle that is made of a model may call it, so it shares the model's trap.
template <class Made, class Argument> void inherit([[maybe_unused]] Made &made, [[maybe_unused]] const Argument &from) {
  if constexpr (std::is_base_of_v<Trapping, Made> && std::is_base_of_v<Handle<placet_model>, Argument>) made.trap = from.trap;
}

/// A visitor's table for one call, which passes each state to `show`, from any thread.
template <class Table, class Show> auto visiting(Show show) {
  using Own = Callbacks<Table, Show>;
  return Own(std::move(show), [](Table &table) {
    table.thread_safe = 1;
    table.visit = [](void *user, auto *state) {
      return Own::run(user, [&](Show &to) { return to(state); });
    };
  });
}

} // namespace detail

/// Calls any function of placet.h with handles, strings and plain values. Leave out its `error`,
/// which is thrown, and its `out`, which is returned: as a string, a vector of numbers, a handle or
/// a plain value.
template <class Result, class... Parameters, class... Arguments>
auto call(Result (*function)(Parameters...), Arguments &&...arguments) {
  constexpr size_t given = sizeof...(Arguments), omitted = sizeof...(Parameters) - given;
  [[maybe_unused]] placet_error *error = nullptr;
  detail::Frame frame;
  if constexpr (omitted == 0 && std::is_void_v<Result>) {
    function(detail::lower(arguments)...);
    detail::finish(nullptr, arguments...);
  } else if constexpr (omitted == 0) {
    auto result = detail::lift(function(detail::lower(arguments)...));
    detail::finish(nullptr, arguments...);
    return result;
  } else if constexpr (omitted == 1) {
    function(detail::lower(arguments)..., &error);
    detail::finish(error, arguments...);
  } else {
    std::remove_pointer_t<std::tuple_element_t<given, std::tuple<Parameters...>>> out{};
    function(detail::lower(arguments)..., &out, &error);
    if (error) detail::finish(error, arguments...);
    // A run that a callback's exception ended may still have a result, which must be freed.
    auto result = detail::lift(out);
    (detail::inherit(result, arguments), ...);
    detail::finish(nullptr, arguments...);
    return result;
  }
}

/// A `placet_output_callbacks` for one call, which passes each piece to `write(std::string_view)`.
template <class Write> auto output(Write write) {
  using Table = Callbacks<placet_output_callbacks, Write>;
  return Table(std::move(write), [](placet_output_callbacks &table) {
    table.write = [](void *user, const uint8_t *bytes, size_t len) {
      return Table::run(user, [&](Write &to) { to(std::string_view(reinterpret_cast<const char *>(bytes), len)); });
    };
  });
}

} // namespace placet

#endif
