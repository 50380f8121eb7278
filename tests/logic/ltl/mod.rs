//! LTL: its text, its automata, and its verdicts under fairness.

mod cases;
mod commands;
mod naive;
mod random;
mod text;
