def diamond(order):
    base = depset(["b1", "b2"], order = order)
    left = depset(["l1", "l2"], transitive = [base], order = order)
    right = depset(["r1", "b1"], transitive = [base], order = order)
    return " ".join(depset(["t1", "t2"], transitive = [left, right], order = order).to_list())

eq(diamond("default"), "b1 b2 l1 l2 r1 t1 t2")
eq(diamond("postorder"), "b1 b2 l1 l2 r1 t1 t2")
eq(diamond("preorder"), "t1 t2 l1 l2 b1 b2 r1")
eq(diamond("topological"), "t1 t2 l1 l2 r1 b1 b2")

one, two = depset([1, 2]), depset([3, 4])
eq(depset([1, 2, 1], order = "topological").to_list(), [1, 2])
eq(depset(transitive = [one, two, one], order = "topological").to_list(), [2, 1, 4, 3])
eq(depset([5], transitive = [depset([1, 2], order = "topological")]).to_list(), [2, 1, 5])
eq(depset([5], transitive = [depset([1], transitive = [two], order = "preorder")]).to_list(), [1, 3, 4, 5])
eq(depset([1], order = "preorder", transitive = [depset(order = "postorder")]).to_list(), [1])

eq([str(one), str(depset(order = "preorder")), type(one)], ["depset([1, 2])", 'depset([], order = "preorder")', "depset"])
eq([bool(one), bool(depset(transitive = [depset()])), one == one, one == depset([1, 2])], [True, False, True, False])
eq([depset() == depset([]), depset(transitive = [one]) == one, {one: 1}[one]], [True, True, 1])
eq(depset([struct(a = one), struct(a = one), struct(a = two)]).to_list(), [struct(a = one), struct(a = two)])
eq([depset(range(2)).to_list(), depset(None, transitive = None).to_list(), depset(direct = (1,)).to_list()], [[0, 1], [], [1]])

def random_graph(order):
    """A digest of the order of 60 depsets that are built on each other."""
    sets, seed, text = [], 7, ""
    for _ in range(60):
        picks = []
        for _ in range(9):
            seed = (seed * 1103515245 + 12345) % (1 << 31)
            picks.append(seed // 65536)
        items = [n % 25 for n in picks[:picks[6] % 4]]
        children = [sets[n % len(sets)] for n in picks[3:3 + picks[7] % 4] if sets]
        sets.append(depset(items, transitive = children, order = order if picks[8] % 4 else "default"))
        text += str(sets[-1].to_list())
    return hash(text)

eq([random_graph(order) for order in ["postorder", "preorder", "topological"]], [-388563844, -1735425514, -209138256])
---
depset([1, "a"])  # error at `(`: so string cannot join int
depset([1], transitive = [depset(["a"])])  # error at `([1`: so string cannot join int
depset([[]])  # error at `(`: a depset cannot hold a list
depset([struct(a = [])])  # error at `([`: a list that may still change
depset(transitive = [[1]])  # error at `(`: must hold only depsets, not list
depset(depset())  # error at `(d`: not depset
depset(order = "link")  # error at `(`: use "default", "postorder"
depset(order = "preorder", transitive = [depset([1], "postorder")])  # error at `(order`: cannot contain one of order 'postorder'
[x for x in depset()]  # error at `()`: use its method to_list()
1 in depset()  # error at `in`: use its method to_list()
len(depset())  # error at `(d`: has no length
depset() + depset()  # error at `+`: depset(transitive = [a, b])
