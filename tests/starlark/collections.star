eq([[1] + [2], (1,) + (2,), [1, 2] * 2, 2 * (1,), [1] * -1], [[1, 2], (1, 2), [1, 2, 1, 2], (1, 1), []])
eq([[1, 2, 3][::-1], (1, 2, 3)[1:], [1, 2, 3][-9:9:2], [1, 2, 3][2:0:-1]], [[3, 2, 1], (2, 3), [1, 3], [3, 2]])
eq([[1] == (1,), [1, 2] < [1, 3], (1,) < (1, 0), [None] <= [None]], [False, True, True, True])
eq(str([(), (1,), {1: [None, True]}, range(3), range(1, 9, 2)]), "[(), (1,), {1: [None, True]}, range(0, 3), range(1, 9, 2)]")

numbers = [3, 1]
numbers.extend((4, 1))
numbers.insert(-1, 9)
numbers.insert(99, 5)
numbers.remove(1)
eq([numbers.pop(), numbers.pop(0), numbers.index(1), numbers], [5, 3, 2, [4, 9, 1]])
numbers.extend(numbers)
eq([numbers.index(4, 1), len(numbers)], [3, 6])

cycle = [1]
cycle.append(cycle)
eq(repr(cycle), "[1, ...]")

table = {"b": 1, "a": 2}
table.update([("c", 3)], b = 4)
eq([table.keys(), table.values(), table.items()[0]], [["b", "a", "c"], [4, 2, 3], ("b", 4)])
eq([table.get("x"), table.get("x", default = 0), table.setdefault("d", 5), table.pop("a"), table.pop("a", 0)], [None, 0, 5, 2, 0])
eq([table.popitem(), table, table == {"d": 5, "c": 3}], [("b", 4), {"c": 3, "d": 5}, True])
eq(({"a": 1, "b": 2} | {"c": 3, "a": 4}).items(), [("a", 4), ("b", 2), ("c", 3)])
eq([dict([(1, 2)], a = 3), {k: 0 for k in [1, 1]}], [{1: 2, "a": 3}, {1: 0}])

def unite_in_place():
    a = {}
    alias = a
    a |= {1: 2}
    return alias

eq(unite_in_place(), {1: 2})

def churn():
    """Checks a dict against two lists through many additions and removals."""
    table, keys, values, seed = {}, [], [], 1
    for step in range(3000):
        seed = (seed * 1103515245 + 12345) % (1 << 31)
        key = seed // 65536 % 80
        eq(key in table, key in keys)
        if key in keys:
            eq(table.pop(key), values.pop(keys.index(key)))
            keys.remove(key)
        else:
            table[key] = step
            keys.append(key)
            values.append(step)
    eq(table.items(), zip(keys, values))

churn()

eq([list(range(5, 0, -2)), len(range(0, 10, 3)), range(10)[-1], list(range(10)[8:2:-3]), list(range(3, 1))], [[5, 3, 1], 4, 9, [8, 5], []])
eq([4 in range(0, 9, 2), 5 in range(0, 9, 2), range(0) == range(5, 1), range(3) == [0, 1, 2]], [True, False, True, False])
eq([sorted("b a C".split(" ")), sorted({2: 0, 1: 0}, reverse = True)], [["C", "a", "b"], [2, 1]])
eq(sorted(["bb", "a", "cc", "d"], key = len), ["a", "d", "bb", "cc"])
eq(sorted(["bb", "a", "cc", "d"], key = len, reverse = True), ["bb", "cc", "a", "d"])
eq([min(3, 1, 2), max([1, 2.5]), reversed((1, 2)), tuple([1]), list()], [1, 2.5, [2, 1], (1,), []])
eq([enumerate(["a"], start = 5), zip([1, 2], range(9), ("a", "b", "c")), zip()], [[(5, "a")], [(1, 0, "a"), (2, 1, "b")], []])
eq([any([0, "", 1]), all([1, []]), all([]), bool(), bool({}), bool(range(1))], [True, False, True, False, False, True])
eq([hasattr([], "append"), getattr("", "no", 1), getattr("a", "upper")(), dir(())], [True, 1, "A", []])
---
eq([min(["bb", "a", "c"], key = len), max("a", "bb", "cc", key = len)], ["a", "bb"])
---
eq(sorted([1, 2], lambda x: -x), [2, 1])
---
[1][1]  # error at `[1]  #`: index 1 is out of range for a list of length 1
[1][1 << 40]  # error at `[1 <`: must fit 32 bits
[].pop()  # error at `(`: out of range
[1].remove(2)  # error at `(`: 2 is not found in the list
[1] + (2,)  # error at `+`: unsupported binary operation: list + tuple
[1] < (2,)  # error at `<`: cannot put list and tuple in order
(1,)[0] = 2  # error at `[`: cannot assign to an item of a 'tuple' value
{"name": 1}["nmae"]  # error at `[`: did you mean 'name'?
{}.pop(1)  # error at `(`: the dict has no key 1
{}.popitem()  # error at `(`: the dict is empty
{"a": 1, "a": 2}  # error at `"a": 2`: the key "a" is written twice
{([],): 1}  # error at `([`: a list is unhashable
{range(1): 1}  # error at `range`: a range is unhashable
{} + {}  # error at `+`: join dicts with |
dict([1])  # error at `(`: make item 0 a pair
dict([(1, 2, 3)])  # error at `(`: item 0 has length 3
len(1)  # error at `(`: 'int' value has no length
min([])  # error at `(`: needs at least one item
sorted([1, "a"])  # error at `(`: in order
range(1, 2, 0)  # error at `(`: step cannot be zero
range(1 << 31)  # error at `(`: must fit 32 bits
range(2) + [1]  # error at `+`: unsupported binary operation: range + list
1 in 2  # error at `in`: cannot be searched
---
def f(items, table):
    items += (1,)  # error at `+=`: unsupported binary operation: list + tuple
    for _ in items:
        items.append(1)  # error at `(`: cannot change a list while a loop runs over it
        items[0] = 1  # error at `[`: loop over a copy
        items += [1]  # error at `+=`: while a loop runs over it
    [table.pop(key) for key in table]  # error at `(`: cannot change a dict while a loop runs over it

f([0], {0: 0})
