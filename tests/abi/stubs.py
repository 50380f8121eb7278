"""Prints an empty C definition of each function, whose debug information is the ABI for abidiff.

The library's own debug information describes Rust types, which C callers never see.
"""

from prototypes import functions

print('#include "placet.h"')
for function in functions():
    parameters = ", ".join(f"{it.type} {it.name}" for it in function.parameters) or "void"
    print(f"{function.result} {function.name}({parameters}) {{ __builtin_trap(); }}")
