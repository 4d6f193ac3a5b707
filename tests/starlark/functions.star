def all_kinds(a, b = 2, *rest, c, d = 4, **keywords):
    return (a, b, rest, c, d, keywords)

eq(all_kinds(1, c = 3), (1, 2, (), 3, 4, {}))
eq(all_kinds(1, 5, 6, z = 1, c = 3, *[7], **{"y": 2}), (1, 5, (6, 7), 3, 4, {"z": 1, "y": 2}))
eq(all_kinds(c = 3, a = 1, rest = 0)[-1], {"rest": 0})

def shared_default(x, seen = []):
    seen.append(x)
    return seen

shared_default(1)
eq(shared_default(2), [1, 2])
eq([type(all_kinds), type(len), type([].append)], ["function"] + ["builtin_function_or_method"] * 2)
eq([str(len), str("".join)], ["<built-in function len>", "<built-in method join of string value>"])
eq({all_kinds: 1, shared_default: 2}[shared_default], 2)

def flow(items):
    out = []
    for item in items:
        if item == 1:
            continue
        elif item == 2:
            out.append("two")
        elif item == 4:
            break
        else:
            for inner in items:
                if inner == 3:
                    break
                out.append(inner)
    items.append(5)
    for item in items:
        return out

numbers = [1, 2, 3, 4, 3]
eq(flow(numbers), ["two", 1, 2])
numbers.append(6)

def assignments():
    a, b = 1, 2
    a, b = b, a
    [c, (d, e)] = [3, {4: 0, 5: 0}]
    a = [a for _ in range(2)]
    b = 0 or b and b + 1
    c = {c: c}
    d = 1 + 2 * d + d
    e = [e] * 2
    e[0] += 1
    alias = e
    e += [7]
    pair = (1, 2)
    pair, other = pair
    return (a, b, c, d, alias, pair, other)

eq(assignments(), ([2, 2], 2, {3: 3}, 13, [6, 5, 7], 1, 2))

order = []

def note(x):
    order.append(x)
    return x

def evaluation_order():
    table = {2: 0}
    table[note(2)] = note(1)
    table[note(2)] += note(3)
    return note(0) and note(9) or note(4)

eq((evaluation_order(), order), (4, [1, 2, 2, 3, 0, 4]))
---
def f(name, srcs = [], *, deps = []):
    pass

f()  # error at `(`: f() is missing the argument 'name'
f(1, 2, 3)  # error at `(`: takes at most 2 positional arguments, but got 3
f(1, scrs = [])  # error at `scrs`: did you mean 'srcs'?
f(1, name = 1)  # error at `name`: got two values for 'name'
f(1, 2, 3)  # error at `(`: f() is defined here
f(name = 1, **{"name": 2})  # error at `(`: both by name and in the dict
f(**{1: 2})  # error at `(`: must be strings, not int
f(**[])  # error at `(`: must be a dict, not list
f(*1)  # error at `(`: 'int' value is not iterable
sorted([], revers = True)  # error at `revers`: did you mean 'reverse'?
sorted([], reverse = 1)  # error at `reverse`: must be bool, not int
len(x = [])  # error at `(`: only by position
len()  # error at `(`: len() is missing the argument 'x'
[].clear(1)  # error at `(`: takes no positional arguments
[].apend(1)  # error at `.`: did you mean 'append'?
"a"(1)  # error at `(`: 'string' value cannot be called
a, b = [1]  # error at `=`: too few values to unpack
a, b = 1, 2, 3  # error at `=`: too many values to unpack
fail("no", 1, sep = "-")  # error at `(`: no-1
fail("bad", attr = "srcs")  # error at `(`: attribute srcs: bad
fail(msg = "named")  # error at `(`: named
---
def inner():
    fail("deep")  # error at `(`: called from outer()
    fail("deep")  # error at `(`: called from the top level
    sorted([1], key = lambda x: outer())  # error at `())`: 'outer' is called recursively

def outer():
    inner()

outer()
