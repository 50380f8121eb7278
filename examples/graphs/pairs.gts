// A left side with a repeated label, which gives an arc of weight 2.
initial Gen()

New   Gen() -> Gen() Free(x)
Pair  Free(x) Free(y) -> Paired(x,y)

error paired           Paired(x,y)
error free_and_paired  Free(x) Paired(x,y)
