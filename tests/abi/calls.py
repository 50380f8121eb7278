"""Prints, for tests/c/random, a call of each function with random arguments."""

from prototypes import Function, Parameter, functions, handles

HANDLES = handles()
LENGTHS = {"len", "count", "capacity", "value_count"}
VALUES = {
    "bool": "one_in(2)",
    "double": "any_double()",
    "int64_t": "any_int64_t()",
    "size_t": "any_size_t()",
    "uint32_t": "any_constant()",
    "uint64_t": "any_uint64_t()",
    "placet_region": "any_placet_region()",
    "placet_emit": "any_emit()",
    "void *": "NULL",
    "const char *": 'one_in(9) ? NULL : "text"',
    "const placet_budget *": "tiny_budget()",
}


def base(type_name: str) -> str:
    return type_name.replace("const", "").strip("* ")


def is_length(parameter: Parameter) -> bool:
    return parameter.type == "size_t" and parameter.name in LENGTHS


def is_new_handle(parameter: Parameter) -> bool:
    return base(parameter.type) in HANDLES and parameter.type.endswith("**")


def argument(function: Function, position: int) -> str:
    parameter = function.parameters[position]
    kind = base(parameter.type)
    length = next((it.name for it in function.parameters[position:] if is_length(it)), "1")
    if parameter.name == "threads":
        return "below(4)"
    if parameter.type in VALUES:
        return VALUES[parameter.type]
    if parameter.type == "placet_str":
        return f'any_text("{function.name} {parameter.name}")'
    if is_new_handle(parameter):
        return f"one_in(30) ? NULL : &made_{parameter.name}"
    if parameter.type.endswith("*const *"):
        return f"ANY_ARRAY(const {kind} *, {length}, lent_or_owned(KIND_{kind}))"
    if kind in HANDLES:
        how = "lent_or_owned" if parameter.type.startswith("const") else "to_change"
        return f"{'to_free' if function.name.endswith('_free') else how}(KIND_{kind})"
    if kind.endswith(("_callbacks", "_visitor")):
        return f"one_in(30) ? NULL : any_{kind}()"
    if parameter.type.startswith("const") or kind in ("uint64_t", "int64_t"):
        return f"ANY_ARRAY({kind}, {length}, any_{kind}())"
    return f"one_in(30) ? NULL : scratch(sizeof({kind}) * {length})"


def body(function: Function) -> list[str]:
    made = [it for it in function.parameters if is_new_handle(it)]
    lines = [f"{base(it.type)} *made_{it.name} = NULL;" for it in made]
    lines += [f"size_t {it.name} = any_length();" for it in function.parameters if is_length(it)]
    for position, parameter in enumerate(function.parameters):
        if not is_length(parameter):
            lines.append(f"{parameter.type} {parameter.name} = {argument(function, position)};")
    call = f"{function.name}({', '.join(it.name for it in function.parameters)})"
    kind, succeeded = base(function.result), "true"
    if any(it.name == "error" and is_new_handle(it) for it in function.parameters):
        lines.append(f"placet_status status = judged({call}, error);")
        succeeded = "status == PLACET_OK"
        lines += [f"CHECK({succeeded} || !made_{it.name});" for it in made if it.name != "error"]
    elif kind in HANDLES:
        lines.append(f"{'lend' if function.result.startswith('const') else 'own'}(KIND_{kind}, {call});")
    else:
        lines.append(f"read_text({call});" if kind == "placet_str" else f"{call};")
    lines += [f"own(KIND_{base(it.type)}, made_{it.name});" for it in made]
    return [*lines, f"return {succeeded};"]


def main() -> None:
    every = functions()
    names = {function.name for function in every}
    print("#ifdef KINDS\nenum kind {", *(f"KIND_{it}," for it in HANDLES), "KIND_COUNT };")
    print("static void release(enum kind kind, void *handle) {\n  switch (kind) {")
    for handle in HANDLES:
        if f"{handle}_free" in names:
            print(f"  case KIND_{handle}: {handle}_free(handle); break;")
    print("  default: abort();\n  }\n}\n#else")
    for function in every:
        print(f"static bool try_{function.name}(void) {{", *body(function), sep="\n  ", end="\n}\n")
    print("static const struct call CALLS[] = {")
    print(*(f'  {{"{it.name}", try_{it.name}}},' for it in every), "};\n#endif", sep="\n")


main()
