// Processes that move between a private server and any number of public ones.
initial Gen() Private(s)

NewPublic     Gen() -> Gen() Public(p)
Connect       Private(s) Public(p) -> Private(s) Public(p) Conn(s,p)
NewInternal   Private(s) -> Private(s) Internal(s)
NewExternal   Public(p) -> Public(p) External(p)
MoveInternal  Internal(a) Conn(a,b) -> Internal(b) Conn(a,b)
MoveExternal  External(a) Conn(a,b) -> External(b) Conn(a,b)

error intruder          Private(s) External(s)
error internal_outside  Public(p) Internal(p)
