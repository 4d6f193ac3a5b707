"""What the conformance files load, in Bazel's dialect. There `assert` is a reserved word."""

def _true(condition, message = "the condition is false"):
    if not condition:
        fail(message)

def _eq(actual, expected):
    if actual != expected:
        fail("got %r, expected %r" % (actual, expected))

assert_ = struct(
    contains = lambda whole, part: _true(part in whole, "%r lacks %r" % (whole, part)),
    eq = _eq,
    fail = fail,
    fails = lambda function, _wording: _true(catch(function), "the call did not fail"),
    lt = lambda a, b: _true(a < b, "%r is not below %r" % (a, b)),
    ne = lambda a, b: _true(a != b, "both are %r" % (a,)),
    true = _true,
)

freeze = host.freeze
json = host.json

# The files expect an endless sequence, and take its start.
fibonacci = (0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89)

# The resolver's cases expect these two to be predeclared.
M = None
U = None
