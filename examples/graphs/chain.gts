// A growing list. No pattern occurs: a Petri graph needs depth 1 to show that for the first and
// depth 2 for the second. No depth is enough for the third, which the backward search proves.
initial Secret(a) Tail(a)

Grow  Tail(x) -> Link(x,y) Public(y) Tail(y)

error leak        Secret(x) Public(x)
error early_loop  Secret(x) Link(x,y) Link(y,y)
error self_loop   Link(x,x)
