// Two dining philosophers, each an edge between two forks.
initial Think(a,b) Think(b,a) Fork(a) Fork(b)

TakeLeft   Think(l,r) Fork(l) -> Wait(l,r)
TakeRight  Wait(l,r) Fork(r) -> Eat(l,r)
Release    Eat(l,r) -> Think(l,r) Fork(l) Fork(r)

error neighbours_eat  Eat(a,b) Eat(b,c)
error both_wait       Wait(a,b) Wait(b,a)
