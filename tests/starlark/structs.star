point = struct(y = [2], x = 1)
eq([point.x, point.y, type(point), str(point)], [1, [2], "struct", "struct(x = 1, y = [2])"])
eq([point == struct(x = 1, y = [2]), point == struct(x = 1), bool(struct())], [True, False, True])
eq(point + struct(a = 0), struct(a = 0, x = 1, y = [2]))
eq([hasattr(point, "x"), hasattr(point, "z"), {struct(a = 1): 2}[struct(a = 1)]], [True, False, 2])
eq(dir(point), ["to_json", "to_proto", "x", "y"])
eq(struct(f = lambda x: x + 1).f(1), 2)
eq([type(struct), str(struct)], ["Provider", "<function struct>"])

wide = struct(**{"f%d" % i: i for i in range(99, 0, -1)})
eq([wide.f1, wide.f50, wide.f99, hasattr(wide, "f0")], [1, 50, 99, False])
---
point = struct(width = 1)
point.widht  # error at `.`: did you mean 'width'?
point.width = 2  # error at `.`: cannot assign to the field 'width'
point + point  # error at `+`: both have the field 'width'
struct(1)  # error at `(`: only keyword arguments
struct(to_json = 1)  # error at `(`: to_json
{struct(a = []): 1}  # error at `struct`: a list is unhashable
