"""Prints each member of each struct with its position, since abidiff overlooks tables that may grow."""

from prototypes import structs

for name, members in structs():
    for position, member in enumerate(members):
        print(name, position, member)
