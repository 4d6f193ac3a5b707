# Layers of small functions with defaults, keywords and **kwargs, as in nested macros.

def copts(extra = [], warnings = True):
    return (["-Wall", "-Wextra"] if warnings else []) + extra

def rule_like(name, srcs = [], deps = [], copts = [], visibility = None, testonly = False):
    return len(name) + len(srcs) + len(deps) + len(copts) + (1 if visibility else 0) + (1 if testonly else 0)

def library(name, extra_copts = [], **kwargs):
    return rule_like(name = name, copts = copts(extra = extra_copts), **kwargs)

def test(name, deps = [], **kwargs):
    return library(name + "_test", deps = deps + [":main"], testonly = True, **kwargs)

def apply(function, *args):
    return function(*args)

def run(count):
    total = 0
    for i in range(count):
        total += library("lib", srcs = ["a.cc"], visibility = ["public"])
        total += test("lib", deps = [":lib"], extra_copts = ["-O2"])
        total += apply(lambda a, b: a + b, i, 1) % 3
    return total

result = run(200000)
print("result:", result)
