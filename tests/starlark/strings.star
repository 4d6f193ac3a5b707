eq(["abc"[1], "abc"[-1], "abcde"[1:-1], "abcde"[::-2], "abc"[5:], "ab" * 2, 0 * "a"], ["b", "c", "bcd", "eca", "", "abab", ""])
eq(["b" in "abc", "" in "", "a" < "b", "a" < "ab", "z" < "é"], [True] * 5)
eq(repr("a\"\\\n\r\t\1\177'é"), '"a\\"\\\\\\n\\r\\t\\x01\177\'é"')
eq([hash(""), hash("hello"), hash("Hello, world!"), hash("é")], [0, 99162322, -1880044555, 6214])

eq(["banana".find("an"), "banana".find("an", 2), "banana".rfind("an"), "banana".rfind("an", 0, 4)], [1, 3, 3, 1])
eq(["banana".index("n"), "banana".rindex("n"), "banana".find("x"), "abc".rfind("")], [2, 4, -1, 3])
eq(["abc".find("", 5), "abc".find("", 2, 1), "abc".count("", 2, 1)], [3, 2, 1])
eq(["aaaa".count("aa"), "abc".count(""), "banana".count("a", -3)], [2, 4, 2])
eq(["abc".startswith(("x", "ab")), "abc".endswith("b", 0, 2), "abc".startswith("b", 1), "a".endswith(())], [True, True, True, False])

eq([" \ta b\n".strip(), "xxaxx".lstrip("x"), "xyaxy".rstrip("yx"), " a".strip("")], ["a b", "axx", "xya", " a"])
eq(["\205\240\34a".strip(), "\240".isspace(), "\34".isspace()], ["a", True, False])
eq(["a.c".removesuffix(".c"), "pre_a".removeprefix("pre_"), "a".removeprefix("b")], ["a", "a", "a"])
eq(["a,b,,c".split(","), "a,b,c".split(",", 1), "a,b,c".rsplit(",", 1), "".split(",")], [["a", "b", "", "c"], ["a", "b,c"], ["a,b", "c"], [""]])
eq(["a,b".split(",", -1), "a,b".split(",", 0)], [["a", "b"], ["a,b"]])
eq(["a=b=c".partition("="), "a=b=c".rpartition("="), "a".partition("="), "a".rpartition("=")], [("a", "=", "b=c"), ("a=b", "=", "c"), ("a", "", ""), ("", "", "a")])
eq(["a\nb\r\nc\rd\n".splitlines(), "a\r\n\nb".splitlines(True), "".splitlines()], [["a", "b", "c", "d"], ["a\r\n", "\n", "b"], []])
eq(["-".join(["a", "b"]), "".join(()), ",".join({"a": 1, "b": 2}), "ab".elems()], ["a-b", "", "a,b", ["a", "b"]])
eq(["aaa".replace("a", "bb", 2), "ab".replace("", "-"), "aa".replace("a", "", -1), "ab".replace("", "-", 1)], ["bbbba", "-a-b-", "", "-ab"])

eq(["aB é".upper(), "Ab É".lower(), "hello wORLD".capitalize(), "hello wORLD 2nd".title()], ["AB é", "ab É", "Hello world", "Hello World 2Nd"])
eq([s for s in ["", "a1", "A", "1", " \n", "Ab Cd"] if s.isalnum()], ["a1", "A", "1"])
eq(["a".isalpha(), "a1".isalpha(), "12".isdigit(), " \n".isspace(), "".isspace()], [True, False, True, True, False])
eq(["a1".islower(), "1".islower(), "A1".isupper(), "Ab Cd".istitle(), "Ab cd".istitle()], [True, False, True, True, False])

eq("%s %r %d%% %s" % ("a", "a", 3, [None, "b"]), 'a "a" 3% [None, "b"]')
eq(["%s" % [1, 2], "%s" % ((1, 2),), "a" % ()], ["[1, 2]", "(1, 2)", "a"])
eq(["{} {}".format(1, "a"), "{1}{0}{x}".format(1, 2, x = 3), "{{{}}}".format([]), "{a b}".format(**{"a b": 1})], ["1 a", "213", "{[]}", "1"])

def grow():
    s = "x" * 200
    versions = []
    for c in "abc".elems():
        s += c
        versions.append(s)
    branch = versions[0]
    branch += "z"
    s += s
    return [v[200:] for v in versions] + [branch[200:], len(s)]

eq(grow(), ["a", "ab", "abc", "az", 406])
---
"abc"[3]  # error at `[`: index 3 is out of range for a string of length 3
"abc"["a"]  # error at `[`: an index must be an int, not string
"abc"[::0]  # error at `[`: step cannot be zero
[c for c in "abc"]  # error at `"abc"`: use its method elems()
1 in "a"  # error at `in`: only a string can be 'in' a string
"a".index("b")  # error at `(`: "b" is not found in "a"
"a b".split()  # error at `(`: missing the argument 'sep'
"a".split("")  # error at `(`: the separator cannot be empty
"a".partition("")  # error at `(`: the separator cannot be empty
"a".replace("a", "b", count = 1)  # error at `(`: only by position
",".join(["a", 1])  # error at `(`: item 1 is int
"a".startswith(["a"])  # error at `(`: must be string or tuple, not list
"%s %s" % "a"  # error at `% "a"`: needs more values
"%s" % (1, 2)  # error at `% (`: uses only 1 of the 2 values
"%d" % "a"  # error at `% "`: %d takes a number, not string
"%d" % True  # error at `% T`: %d takes a number, not bool
"%5d" % 1  # error at `% 1`: with no width or flags
"a%" % ()  # error at `% (`: ends in a lone '%'
"{nmae}".format(name = 1)  # error at `(`: did you mean 'name'?
"{} {}".format(1)  # error at `(`: no argument number 1
"{} {0}".format(1)  # error at `(`: cannot mix
"{".format()  # error at `(`: write '{{' for a brace
"a}".format()  # error at `(`: write '}}' for a brace
"{a.b}".format(a = 1)  # error at `(`: cannot contain '.'
hash(1)  # error at `(`: must be string, not int
