# A dependency graph: ordering it, and what each of some nodes reaches.

def make(size):
    return {
        "n%d" % i: ["n%d" % ((i * factor) % 7919 % i) for factor in (3, 5, 11, 13) if i]
        for i in range(size)
    }

def in_order(graph):
    users = {node: [] for node in graph}
    for node, deps in graph.items():
        for dep in deps:
            users[dep].append(node)
    waiting = {node: len(deps) for node, deps in graph.items()}
    order = [node for node in graph if not waiting[node]]
    for i in range(len(graph)):
        for user in users[order[i]]:
            waiting[user] -= 1
            if not waiting[user]:
                order.append(user)
    return order

def reach(graph, start):
    seen, pending = {start: True}, [start]
    for _ in range(len(graph)):
        if not pending:
            break
        for dep in graph[pending.pop()]:
            if dep not in seen:
                seen[dep] = True
                pending.append(dep)
    return len(seen)

def run():
    graph = make(40000)
    order = in_order(graph)
    total = 0
    for node in order[::20]:
        total += reach(graph, node)
    return order[-1], total

result = run()
print("result:", result)
