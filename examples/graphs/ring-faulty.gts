// The ring of ring.gts with a fault: each new node starts with a token of its own.
version 1

initial      RingNode(n,n,r) RingEnv(e,n,n,r) RingRes(r) proceed(e) token(n)

UseToken     RingNode(n,x,r) token(n) -> RingNode(n,x,r) request(r,n)
UseResource  RingRes(r) request(r,n) -> RingRes(r) response(n)
PassToken1   RingNode(n,x,r) token(n) -> RingNode(n,x,r) token(x)
InsertNode   RingEnv(e,a,b,r) proceed(e) -> RingEnv(e,a,b,r) RingNodeNew(n) init(n,b,r,e)
InitNode     RingNodeNew(n) init(n,b,r,e) -> RingNode(n,b,r) done(e,n) token(n)
FinishInsert RingEnv(e,a,b,r) done(e,n) -> RingEnv(e,a,n,r) update(a,n,e)
UpdateNext   RingNode(a,x,r) update(a,n,e) -> RingNode(a,n,r) proceed(e)
PassToken2   RingNode(n,x,r) response(n) -> RingNode(n,x,r) token(x)

error two_requests          request(r,a) request(s,b)
error request_and_response  request(r,a) response(b)
error token_at_resource     RingRes(r) token(r)
