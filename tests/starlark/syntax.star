eq(0x1F + 0o17 + 0XA, 56)
eq([1., .5, 1e3, 1.5E-1, 007.5], [1.0, 0.5, 1000.0, 0.15, 7.5])
eq("\a\b\f\v\101\0\'\"\\", "\7\10\14\13A\000'" + '"' + r"\ "[0])
eq(r"a\"b\n", 'a\\"b\\n')
eq("a\
b", "ab")
eq("""a"b""c
d""", 'a"b""c\nd')
eq(len("é"), 2)
a = 1; b = 2;
eq(1 + \
   2, 3)
eq([1 if a else 2, not a == b, -a * 3 + 4 << 1 | 1, 0in[0]], [1, True, 3, True])
eq(1 | 2 ^ 3 & 4, 3)
eq({(1, 2): 3}[1, 2], 3)
eq((lambda *a, **k: (a, k))(1, x = 2,), ((1,), {"x": 2}))
eq([x for (x,) in [[1]]], [1])
---
x = "abc  # error at `"abc`: this string is never closed
x = [1, (2,  # error at `(2`: this '(' is never closed
x = "a\d"  # error at `\d`: unknown escape sequence \d
x = "\x41"  # error at `\x`: write \\ for a backslash
x = "\u00e9"  # error at `\u`: unknown escape sequence
x = "\400"  # error at `\4`: cannot be above \377
x = 0755  # error at `0755`: start an octal number with 0o
x = 0x  # error at `0x`: malformed number 0x
x = 1e999  # error at `1e`: too large for a float
x = 1 $ 2  # error at `$`: unexpected character '$'
x = “a”  # error at `“`: use only plain ASCII
x = 1 \ 2  # error at `\`: must be the last thing on its line
x = ["a" "b"]  # error at `"b"`: put ',' or '+' between them
x = [1 2]  # error at `2`: expected ',' or ']', but found a number
x = 1,  # error at `,`: cannot end in a comma
x = [y for y, in []]  # error at `, in`: cannot end in a comma
x = 1 < 2 < 3  # error at `< 3`: comparisons cannot be chained
x = 1 if 2  # error at ``: expected 'else', but found the end of the line
x = 2 ** 3  # error at `**`: expected the end of the line
x = y = 1  # error at `= 1`: expected the end of the line
x = None is None  # error at `is`: use == or !=
import os  # error at `import`: use load(...)
class A: pass  # error at `class`: 'class' is a reserved word
dict(1 + 1 = 1)  # error at `= 1`: expected ',' or ')'
  x = 1  # error at `x`: this line is indented
load("a.bzl", x)  # error at `x)`: in quotes: "x"
load("a.bzl")  # error at `)`: at least one name
load("a.bzl", "a-b")  # error at `"a-b"`: which is not a name
---
def f():
    x = 1
	x = 2  # error at `	`: indent with spaces
  x = 3  # error at `x`: this indent matches no block
    while x: pass  # error at `while`: use `for` over a range
---
def f():
return 1  # error at `return`: expected an indented line, but found 'return'
