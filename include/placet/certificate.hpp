// Evidence for verdicts on a net. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_CERTIFICATE_HPP
#define PLACET_CERTIFICATE_HPP

#include "logic.hpp"

namespace placet {

/// Claims about one net, with the runs and the inductive invariants that prove them.
class Certificate : public Handle<placet_certificate> {
public:
  Certificate(Handle owned) : Handle(std::move(owned)) {}

  /// Reading does not check it.
  static Certificate parse(std::string_view text, const Net &net, const Budget &budget = {}) {
    return call(placet_certificate_parse, text, net, budget);
  }
  static Certificate read_file(std::string_view path, const Net &net, const Budget &budget = {}) {
    return call(placet_certificate_read_file, path, net, budget);
  }

  /// Throws an `Error` that names the obligation which fails, unless every claim is proved.
  void check(const Budget &budget = {}) const { call(placet_certificate_check, *this, budget); }

  /// The net that the claims are about. That is the unfolding of a coloured one.
  Net net() const { return call(placet_certificate_net, *this); }
  /// The property of each claim, its verdict, and its bound in decimal or else an empty string.
  Properties properties() const { return call(placet_certificate_properties, *this); }
  placet_verdict verdict(size_t claim) const { return placet_certificate_verdict(get(), claim); }
  std::string value(size_t claim) const { return call(placet_certificate_value, *this, claim); }

  void write_file(std::string_view path, const Budget &budget = {}) const {
    call(placet_certificate_write_file, *this, path, budget);
  }
  std::string text(const Budget &budget = {}) const { return written(placet_certificate_write, budget); }
  /// The obligations in SMT-LIB. A solver must answer `unsat` to each.
  std::string smt(const Budget &budget = {}) const { return written(placet_certificate_write_smt, budget); }

private:
  template <class Write> std::string written(Write *write, const Budget &budget) const {
    std::string text;
    call(write, *this, output([&](std::string_view piece) { text += piece; }), budget);
    return text;
  }
};

/// What `Checker::certify` found. Positions are those of its properties.
class Certified : public Handle<placet_certified> {
public:
  Certified(Handle owned) : Handle(std::move(owned)) {}

  std::vector<Answer> answers() const { return Answer::all(call(placet_certified_answers, *this)); }
  Certificate certificate() const { return call(placet_certified_certificate, *this); }
  bool is_certified(size_t index) const { return placet_certified_is_certified(get(), index); }
  /// Why it is not certified, and why its verdict holds. Each is empty if there is none.
  std::string reason(size_t index) const { return call(placet_certified_reason, *this, index); }
  std::string explanation(size_t index) const { return call(placet_certified_explanation, *this, index); }
};

} // namespace placet

#endif
