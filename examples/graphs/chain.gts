// A growing list. No pattern occurs: the proofs need depth 1, depth 2, and more than any depth.
initial Secret(a) Tail(a)

Grow  Tail(x) -> Link(x,y) Public(y) Tail(y)

error leak        Secret(x) Public(x)
error early_loop  Secret(x) Link(x,y) Link(y,y)
error self_loop   Link(x,x)
