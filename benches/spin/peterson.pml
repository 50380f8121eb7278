/* Peterson's algorithm for N processes. peterson.pn has the same steps. */
byte level[N], last[N], inside;

active [N] proctype Process() {
    byte j, k;
idle:
    j = 1;
climbing:
    if
    :: d_step { j < N -> level[_pid] = j }
    :: d_step { j == N -> inside++; assert(inside <= 1) }; goto leaving
    fi;
    d_step { last[j - 1] = _pid; k = 0 };
looking:
    if
    :: d_step { k < N && (k == _pid || level[k] < j) -> k++ }; goto looking
    :: d_step { last[j - 1] != _pid || k == N -> j++ }; goto climbing
    fi;
leaving:
    if
    :: d_step { inside--; level[_pid] = 0 }; goto idle
    fi
}

ltl progress { [] <> (inside > 0) }
