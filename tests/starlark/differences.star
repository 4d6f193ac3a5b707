"""Where Thyme differs from Bazel 7, as docs/starlark.md lists."""

eq(0b11, 3)
eq(["a,b,c".split(",", maxsplit = 1), "a,b".rsplit(sep = ",")], [["a", "b,c"], ["a", "b"]])
eq({len: 1}[len], 1)
eq(struct(a = 0.5).to_json(), '{"a":0.5}')
eq(json.decode(r'"\u00e9\u4e16\ud83d\ude39\ud83d"'), "é世😹\357\277\275")
eq("é é".title(), "é é")
eq("aaa".rsplit("aa"), ["a", ""])
eq(int(float(1 << 63)), 1 << 63)
eq(str(lambda: 0), "<function lambda>")
