// Solves the towers of Hanoi with placet's explorer, from a next-state function of our own.
#include <algorithm>
#include <iostream>

#include "placet.hpp"

int main() {
  // A slot is the peg of a disc, smallest first. A group moves one disc.
  constexpr size_t discs = 6;
  const auto move = [](size_t disc, placet::Span<uint64_t> pegs, placet::Emit &emit) {
    const auto blocked = [&](uint64_t peg) { return std::count(pegs.begin(), pegs.begin() + disc, peg) > 0; };
    auto next = pegs.to_vector();
    for (uint64_t peg = 0; peg < 3; peg++) {
      next[disc] = peg;
      if (peg != pegs[disc] && !blocked(peg) && !blocked(pegs[disc])) emit(next);
    }
  };
  const auto towers = placet::Model::of(std::vector<uint64_t>(discs), discs, move);

  size_t moves = 0;
  placet::ModelExplorer(towers).visit({}, [&](const placet::ModelState &state) {
    const bool solved = std::all_of(state.slots().begin(), state.slots().end(), [](uint64_t peg) { return peg == 2; });
    if (solved) moves = state.path().size();
    return !solved;
  });
  std::cout << moves << " moves\n";
  return moves == (1 << discs) - 1 ? 0 : 1;
}
