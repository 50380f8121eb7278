/* N dining philosophers, of whom the last reaches for the other fork first. philosophers.pn has the same steps. */
#define first (_pid == N - 1 -> 0 : _pid)
#define second (_pid == N - 1 -> _pid : _pid + 1)

bool taken[N];
byte inside;

active [N] proctype Philosopher() {
    do
    :: d_step { !taken[first] -> taken[first] = 1 };
       d_step { !taken[second] -> taken[second] = 1; inside++; assert(inside <= N / 2) };
       d_step { inside--; taken[first] = 0 };
       d_step { taken[second] = 0 }
    od
}

ltl progress { [] <> (inside > 0) }
