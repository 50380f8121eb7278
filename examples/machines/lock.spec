# Any number of processes take turns at a lock.
vars idle busy lock
rules
  idle >= 1, lock = 0 -> idle' = idle - 1, busy' = busy + 1, lock' = 1;
  busy in [1, 2]      -> idle' = idle + busy, busy' = 0, lock' = 0;
init
  idle >= 1, busy = 0, lock = 0
target
  busy >= 2
  busy >= 1, lock = 0
invariants
  idle = 1, busy = 1
