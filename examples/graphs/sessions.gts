// Three servers and a vault take visitors. At depth 0 all four are one node. Refinement separates
// only what the proof needs, and so ends with a smaller Petri graph than depth 1.
initial Host(a) Host(b) Host(c) Host(v) Vault(v) Open(a) Open(b) Open(c)
        Next(a,b) Next(b,c) Next(c,a) Next(v,a)

Greet  Open(h) -> Open(h) Guest(h)
Staff  Host(h) -> Host(h) Admin(h)
Roam   Guest(x) Next(x,y) -> Guest(y) Next(x,y)
Tour   Admin(x) Next(x,y) -> Admin(y) Next(x,y)

error break_in  Vault(v) Guest(v)
