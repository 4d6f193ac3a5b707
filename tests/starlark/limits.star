def nest(depth, wrap):
    value = 0
    for _ in range(depth):
        value = wrap(value)
    return value

def lists(depth):
    return nest(depth, lambda x: [x])

eq(lists(900) == lists(900), True)
eq(len(str(lists(900))), 1801)
eq(json.decode(json.encode(lists(900))), lists(900))
eq(nest(50000, lambda x: depset([1], transitive = [x or depset([0])])).to_list(), [0, 1])
---
def nest(depth, wrap):
    value = 0
    for _ in range(depth):
        value = wrap(value)
    return value

def lists():
    return nest(5000, lambda x: [x])

a, b = [], []
a.append(a)
b.append(b)
a == b  # error at `==`: a value contains itself
a < b  # error at `<`: a value contains itself
a in [b]  # error at `in`: a value contains itself
json.encode(a)  # error at `(`: a value contains itself
lists() == lists()  # error at `==`: nested more than 1000 deep
str(lists())  # error at `(l`: nested more than 1000 deep
"%s" % [lists()]  # error at `% [`: nested more than 1000 deep
{nest(5000, lambda x: (x,)): 1}  # error at `nest`: nested more than 1000 deep
depset([nest(5000, lambda x: struct(x = x))])  # error at `([`: nested more than 1000 deep
proto.encode_text(nest(5000, lambda x: struct(x = x)))  # error at `(nest`: nested more than 1000 deep
json.decode("[" * 5000)  # error at `("`: nested more than 1000 deep
"ab" * (1 << 30)  # error at `*`: a string cannot be longer than
("a" * 100000).replace("a", "b" * 100000)  # error at `("a", `: a string cannot be longer than
("a" * 100000).join(["b"] * 100000)  # error at `([`: a string cannot be longer than
[0] * (1 << 30)  # error at `*`: a sequence cannot have more than
list(range(1 << 30))  # error at `(r`: a sequence cannot have more than
int("9" * 30000)  # error at `(`: an int cannot have more than 65536 bits
nest(30, lambda x: (x + 2) * (x + 2))  # error at `*`: an int cannot have more than 65536 bits
