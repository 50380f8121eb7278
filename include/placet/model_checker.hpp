// The checker for a host's own model. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_MODEL_CHECKER_HPP
#define PLACET_MODEL_CHECKER_HPP

#include "model.hpp"

namespace placet {

/// What was found out about one property of a model. Its witness has the groups as transitions.
struct ModelAnswer : Answer {
  ModelAnswer(const placet_answer *answer, const Model &model) : Answer(answer) {
    const placet_model_path *path = placet_answer_path(answer);
    if (!path) return;
    for (size_t done : numbers(placet_model_path_length(path) + 1)) {
      states.push_back(Span(placet_model_path_state(path, done), model.slots().size()).to_vector());
    }
    const auto steps = call(placet_step_table_of_path, model, path);
    table = call(placet_step_table_text, steps);
  }

  /// The states of the witness, from the initial one on.
  std::vector<std::vector<uint64_t>> states;
  /// The witness as a table of steps, for people.
  std::string table;
};

/// Decides properties of any model, on the caller's thread.
class ModelChecker : public Handle<placet_model_checker> {
public:
  /// The model must outlive the checker.
  explicit ModelChecker(const Model &model) : Handle(call(placet_model_checker_new, model)), model_(&model) {}
  explicit ModelChecker(Model &&) = delete;

  /// A net that has the slots and the labels as its places, and the groups as its transitions, to
  /// parse formulas with.
  Net names() const { return call(placet_model_checker_names, *this); }
  /// Sets a group's fairness to one `PLACET_FAIRNESS_*`.
  ModelChecker &fairness(size_t group, uint32_t which) {
    return call(placet_model_checker_set_fairness, *this, group, which), *this;
  }
  /// Uses only the engines with these names.
  ModelChecker &engines(const std::vector<std::string_view> &names) {
    std::vector<placet_str> lent;
    for (auto name : names) lent.push_back({name.data(), name.size()});
    return call(placet_model_checker_set_engines, *this, lent.data(), lent.size()), *this;
  }

  Summary count(const Budget &budget = {}) const { return call(placet_model_checker_count, *this, budget); }
  std::vector<ModelAnswer> check(const Properties &properties, const Budget &budget = {}) const {
    const auto answers = call(placet_model_checker_check, *this, properties, budget);
    std::vector<ModelAnswer> copies;
    for (size_t index : numbers(properties.size())) copies.emplace_back(placet_answers_get(answers.get(), index), *model_);
    return copies;
  }

private:
  const Model *model_;
};

} // namespace placet

#endif
