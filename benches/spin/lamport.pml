/* Lamport's fast mutual exclusion for N processes, where N stands for nobody. lamport.pn has the same steps. */
bool busy[N];
byte x = N, y = N, inside;

active [N] proctype Process() {
    byte k;
idle:
    busy[_pid] = 1;
    x = _pid;
    if
    :: d_step { y != N -> busy[_pid] = 0 }; goto yielding
    :: y == N
    fi;
    y = _pid;
    if
    :: d_step { x == _pid -> inside++; assert(inside <= 1) }; goto leaving
    :: d_step { x != _pid -> busy[_pid] = 0 }
    fi;
looking:
    if
    :: d_step { k < N && !busy[k] -> k++ }; goto looking
    :: d_step { k == N && y == _pid -> k = 0; inside++; assert(inside <= 1) }; goto leaving
    :: d_step { k == N && y != _pid -> k = 0 }
    fi;
yielding:
    if
    :: y == N; goto idle
    fi;
leaving:
    if
    :: d_step { inside--; y = N }
    fi;
    busy[_pid] = 0;
    goto idle
}

ltl progress { [] <> (inside > 0) }
