eq([7 // 2, -7 // 2, 7 // -2, 7 % 3, -7 % 3, 7 % -3], [3, -4, -4, 1, 2, -2])
eq([7 / 2, 7.5 // 2, -7.5 % 2, 1 + 0.5, ~5, -(-5), +5], [3.5, 3.0, 0.5, 1.5, -6, 5, 5])

# Around the edges of 63 and 64 bits.
edge = 1 << 62
eq(str([edge - 1 + 1, -edge - 1, edge * 2, -edge * 2, (edge - 1) * (edge - 1)]),
   "[4611686018427387904, -4611686018427387905, 9223372036854775808, -9223372036854775808, 21267647932558653957237540927630737409]")
eq([edge + 1 - 2, -edge // -1, edge * 4 // 8, (edge * 4) % 7, -edge * 4 % 7], [edge - 1, edge, 1 << 61, 2, 5])
eq([-(1 << 100) >> 98, (-(1 << 100) - 1) >> 100, 1 >> 200, -1 >> 200], [-4, -2, 0, -1])
eq([(1 << 100) & -1, -(1 << 100) | 1, (1 << 100) ^ (1 << 100)], [1 << 100, 1 - (1 << 100), 0])
eq((-(1 << 100) - 1) // (1 << 99), -3)
eq("%x %X %o %d" % (255 << 64, -255 << 64, 8, 2.9), "ff0000000000000000 -FF0000000000000000 10 2")
eq("%x %o %X %x" % (-95, -1, -1 << 40, -2.5), "ffffffa1 37777777777 FFFFFF0000000000 fffffffe")
eq({1: "a", 1 << 70: "b"}[float(1 << 70)] + {1.0: "c"}[1], "bc")
eq([(1 << 53) + 1 > float(1 << 53), 1 == 1.0, 1 < 1.5, True == 1], [True, True, True, False])
eq(float((1 << 100) + (1 << 47) + 1), float((1 << 100) + (1 << 48)))

eq([int("12"), int("-0x1f", 16), int("0b11", 0), int("z", 36), int("+007"), int("0b1", 16)], [12, -31, 3, 35, 7, 177])
eq([int(True), int(-2.9), int(1e20), abs(-3), abs(-2.5)], [1, -2, 100000000000000000000, 3, 2.5])
eq([float("1e3"), float(True), float(), float("-Infinity") < 0], [1000.0, 1.0, 0.0, True])

nan = float("nan")
eq([nan == nan, nan > float("inf"), sorted([nan, 1])[0]], [True, True, 1])
eq(str([0.1, 1.0, -0.0, 1e16, 1e17, 0.0001, 0.00001, 1 / 3, 1.5e300, nan, float("inf")]),
   "[0.1, 1.0, -0.0, 10000000000000000.0, 1e+17, 0.0001, 1e-05, 0.3333333333333333, 1.5e+300, nan, +inf]")
eq("%e %f %g %E %G" % (12345.678, 2.0000005, 1e6, 9.9999999, 1e-9), "1.234568e+04 2.000001 1000000.0 1.000000E+01 1E-09")
eq("%f %f %f" % (1e-9, 0.0000005, 1e25), "0.000000 0.000001 10000000000000000000000000.000000")
---
1 // 0  # error at `//`: division by zero
1 % 0  # error at `%`: division by zero
1.0 / 0  # error at `/`: division by zero
1 << -1  # error at `<<`: cannot be negative
1 << 512  # error at `<<`: must be below 512
1.5 | 1  # error at `|`: unsupported binary operation: float | int
1 + "a"  # error at `+`: unsupported binary operation: int + string
True + 1  # error at `+`: unsupported binary operation: bool + int
-"a"  # error at `-`: unsupported unary operation: -string
1 < "a"  # error at `<`: cannot put int and string in order
None < None  # error at `<`: cannot put NoneType and NoneType in order
int("1.5")  # error at `(`: "1.5" is not an int in base 10
int(" 1")  # error at `(`: is not an int
int("010", 0)  # error at `(`: is not an int
int("1", 37)  # error at `(`: from 2 to 36
int(1, 10)  # error at `(`: only with a string
int(float("inf"))  # error at `(float`: +inf cannot become an int
float("1e999")  # error at `(`: too large for a float
float("one")  # error at `(`: "one" is not a float
(1 << 511 << 511 << 511) * 1.0  # error at `*`: too large to become a float
