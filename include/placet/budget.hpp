// Limits, cancellation and progress. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_BUDGET_HPP
#define PLACET_BUDGET_HPP

#include <chrono>

#include "core.hpp"

namespace placet {

namespace detail {

/// A callback table whose `user` is `value` and a trap, until the library destroys it.
template <class Table, class Value> struct Kept {
  Value value;
  std::shared_ptr<Trap> trap;

  static Table table(Value value, std::shared_ptr<Trap> trap) {
    Table table{};
    table.size = sizeof table;
    table.user = new Kept{std::move(value), std::move(trap)};
    table.destroy = [](void *user) { delete static_cast<Kept *>(user); };
    return table;
  }

  template <class Body> static int32_t run(void *user, Body body) noexcept {
    auto &self = *static_cast<Kept *>(user);
    const auto call = [&] { return body(self.value); };
    if (Frame::innermost) return Frame::innermost->trap.run(call);
    // This is one of the library's threads, or a plain C call, whose exception nobody will take.
    return self.trap->run([&] {
      try {
        return call();
      } catch (...) {
        self.trap->take();
        throw;
      }
    });
  }
};

} // namespace detail

/// How far a running call has come.
struct Progress {
  std::string_view unit;
  uint64_t done, memory;
};

/// What each call that it is passed to may spend. At first there is no limit.
class Budget : public Handle<placet_budget> {
public:
  Budget() : Handle(placet_budget_new()) {}

  Budget &time_limit(std::chrono::duration<double> limit) {
    return call(placet_budget_set_time_limit, *this, limit.count()), *this;
  }
  Budget &memory_limit(uint64_t bytes) { return call(placet_budget_set_memory_limit, *this, bytes), *this; }
  Budget &process_memory_limit(uint64_t bytes) {
    return call(placet_budget_set_process_memory_limit, *this, bytes), *this;
  }
  Budget &state_limit(uint64_t states) { return call(placet_budget_set_state_limit, *this, states), *this; }

  /// Calls `report(const Progress &)` about ten times a second. If that gives `false` or throws,
  /// the budget is cancelled.
  template <class Report> Budget &on_progress(Report report) {
    using Kept = detail::Kept<placet_progress_callbacks, Report>;
    trap = std::make_shared<Trap>();
    auto table = Kept::table(std::move(report), trap);
    table.report = [](void *user, placet_str unit, uint64_t done, uint64_t memory) {
      return Kept::run(user, [&](Report &to) { return detail::goes_on(to, Progress{view(unit), done, memory}); });
    };
    return call(placet_budget_set_progress, *this, &table), *this;
  }

  /// Stops every call that uses the budget, now or later. Safe from any thread.
  void cancel() const { placet_budget_cancel(get()); }
};

} // namespace placet

#endif
