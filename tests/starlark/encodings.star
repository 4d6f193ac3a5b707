eq(json.encode([None, True, 1 << 70, -1.5, 1e100, (), range(2)]), "[null,true,1180591620717411303424,-1.5,1e+100,[],[0,1]]")
eq(json.encode({"b": struct(y = 1, x = {}), "a": "\"\\\n\1/é"}), r'{"a":"\"\\\n\u0001/é","b":{"x":{},"y":1}}')
eq(json.decode(' {"b": [1, -2.5e1, null, false], "a": {}} ').items(), [("b", [1, -25.0, None, False]), ("a", {})])
eq([type(json.decode("1.0")), json.decode("123456789012345678901234567890")], ["float", 123456789012345678901234567890])
eq(json.decode(r'"\"\/\n\u0041é"'), "\"/\nAé")
eq(json.decode("nope", default = 3), 3)
eq(json.indent('{"a" : [1.50, "x,\\"]"], "b": [ ], "c": {}}'), '{\n\t"a": [\n\t\t1.50,\n\t\t"x,\\"]"\n\t],\n\t"b": [],\n\t"c": {}\n}')
eq(json.encode_indent([1], prefix = ">", indent = " "), "[\n> 1\n>]")
eq(struct(b = {"z": 1, "a": None}, a = [True, "x\n"]).to_json(), r'{"a":[true,"x\n"],"b":{"z":1,"a":null}}')

message = struct(name = "a\"\n", flags = [True, 2, 0.5], inner = struct(deep = [struct()]), map = {"k": 1})
eq(proto.encode_text(message), r"""flags: true
flags: 2
flags: 0.5
inner {
  deep {
  }
}
map {
  key: "k"
  value: 1
}
name: "a\"\n"
""")
eq(message.to_proto(), proto.encode_text(message))
---
eq(proto.encode_text(struct(a = None, b = [float("inf"), float("-inf")])), "b: inf\nb: -inf\n")
---
json.encode({1: 2})  # error at `(`: keys must be strings, not int
json.encode([len])  # error at `(`: cannot encode a 'builtin_function_or_method' value
json.encode(depset())  # error at `(d`: cannot encode a 'depset' value
json.encode(float("nan"))  # error at `(f`: cannot encode nan
json.decode("[1,]")  # error at `("`: at offset 3: expected a value
json.decode("01")  # error at `(`: expected nothing after the value
json.decode('{"a" 1}')  # error at `(`: expected ':'
json.decode('"a')  # error at `(`: closing quote
json.decode(r'"\u12"')  # error at `(`: four hexadecimal digits
json.indent("[")  # error at `(`: invalid JSON
json.decod("1")  # error at `.`: did you mean 'decode'?
proto.encode_text({})  # error at `(`: takes a struct
proto.encode_text(struct(a = [[1]]))  # error at `(s`: cannot hold a 'list' value
proto.encode_text(struct(a = {1.5: 1}))  # error at `(s`: must be ints or strings
