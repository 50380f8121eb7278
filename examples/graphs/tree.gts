// A growing binary tree. Every Petri graph folds its deep nodes into cycles, so the proofs that it
// has no short one take the backward search.
initial Root(r) Leaf(r)

Split  Leaf(x) -> Child(x,l) Child(x,r) Leaf(l) Leaf(r)

error loop         Child(x,x)
error two_cycle    Child(x,y) Child(y,x)
error three_cycle  Child(x,y) Child(y,z) Child(z,x)
error two_parents  Child(x,z) Child(y,z)
error root_below   Root(r) Child(x,r)
