def outer(n):
    def middle():
        def inner():
            return n + later
        return inner
    later = 10
    return middle()

eq(outer(1)(), 11)
eq([f() for f in [lambda: i for i in range(3)]], [2, 2, 2])
x = [1, 2]
eq([x for x in x], [1, 2])
eq([(a, b) for a in x if a > 1 for b in range(a)], [(2, 0), (2, 1)])

def shadows():
    len = 3
    return len

eq(shadows(), 3)
---
count = 1
eq(cuont, 1)  # error at `cuont`: did you mean 'count'?
sorte([])  # error at `sorte`: did you mean 'sorted'?
count = 2  # error at `count`: it is first bound here
count += 2  # error at `count`: a global is bound only once
if count: pass  # error at `if`: 'if' cannot be a statement outside a function
for x in []: pass  # error at `for`: 'for' cannot be a statement outside a function
return  # error at `return`: must be inside a function
load("lib", "exported")  # error at `load`: the first other statement is here
1 = 2  # error at `1`: cannot assign to this expression
[a, b] += [1]  # error at `+=`: takes only one target
[][:] = 1  # error at `[:`: cannot assign to this expression
dict(a = 1, a = 2)  # error at `a = 2`: the argument 'a' is given twice
dict(a = 1, [])  # error at `[]`: a positional argument cannot follow a keyword argument
dict(*[], a = 1)  # error at `a = 1`: a keyword argument cannot follow *args
dict(**{}, **{})  # error at `**{})`: **kwargs cannot follow **kwargs
def f(a, a): pass  # error at `a)`: two parameters named 'a'
def f(a = 1, b): pass  # error at `b)`: a required parameter cannot follow an optional one
def f(*): pass  # error at `*`: must follow a bare '*'
def f(**k, a): pass  # error at `a)`: no parameter can follow **kwargs
def f(): break  # error at `break`: must be inside a loop
def f(): load("lib", "exported")  # error at `load`: cannot be inside another statement
early = late; late = 1  # error at `late;`: global variable 'late' is used before it is assigned
---
def f(flag):
    if flag:
        x = 1
    for y in []:
        pass
    x  # error at `x`: local variable 'x' is used before it is assigned
    y  # error at `y`: local variable 'y' is used before it is assigned
    (lambda: x)()  # error at `x)`: local variable 'x' is used before it is assigned
    x += 1  # error at `x`: local variable 'x' is used before it is assigned

f(False)
---
"""Loads may follow the file's description."""
load("lib", "exported", "function", other = "mapping")

eq([exported, other, function()], [[1], {"a": [2]}, [3]])
---
load("lib", "exportde")  # error at `"exportde"`: did you mean 'exported'?
load("lib", "_private")  # error at `"_private"`: private to its file
load("lib", "exported", "exported")  # error at `"exported")`: bound again
---
load("lib", "exported", "function", "mapping")
exported = 1  # error at `exported`: it is first loaded here
exported.append(1)  # error at `(`: cannot change a frozen list
mapping["a"].clear()  # error at `(`: cannot change a frozen list
mapping["b"] = 1  # error at `["b"]`: cannot change a frozen dict
mapping.setdefault("a")  # error at `(`: cannot change a frozen dict
function().pop()  # error at `()  #`: cannot change a frozen list
{exported: 1}  # error at `exported`: a list is unhashable
---
load("lib", "exported")

eq({struct(a = exported): 1}[struct(a = exported)], 1)
eq(depset([(exported,), (exported,)]).to_list(), [([1],)])
---
# dialect: BUILD
x = 1
x += 1
load("lib", "exported")
exported = exported + [x]
eq(exported, [1, 2])
---
# dialect: BUILD
def f(): pass  # error at `f(`: move the function to a .bzl file
f = lambda: 1  # error at `lambda`: cannot be used in BUILD files
dict(**{})  # error at `**`: **kwargs cannot be used in BUILD files
max(*[1, 2])  # error at `*`: *args cannot be used in BUILD files
