# Dicts and lists: counting, grouping, merging and sorting.

def words(count):
    made, state = [], 1
    for _ in range(count):
        state = (state * 1103 + 12345) % 1000003
        made.append("w%d" % (state % 20000))
    return made

def run():
    counts, groups = {}, {}
    for word in words(400000):
        counts[word] = counts.get(word, 0) + 1
        groups.setdefault(len(word), []).append(word)
    ranked = sorted(counts.items(), key = lambda pair: (-pair[1], pair[0]))
    merged = 0
    for size in sorted(groups):
        unique = {word: None for word in groups[size]}
        merged += len(dict(unique, extra = None)) + len(sorted(groups[size]))
    return ranked[0], merged

result = run()
print("result:", result)
