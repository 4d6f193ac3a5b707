# What macros do to labels, paths and flags.

def mangle(label):
    repository, _, rest = label.partition("//")
    package, _, name = rest.rpartition(":")
    parts = [part for part in package.split("/") if part and not part.startswith(".")]
    stem = name[:-3] if name.endswith(".cc") else name
    return "{}_{}_{}".format(repository.lstrip("@") or "main", "_".join(parts), stem.replace("-", "_")).upper()

def run(count):
    total = 0
    for i in range(count):
        label = "%s//third_party/lib%d/src/part%d:file-%d.cc" % ("@dep" if i % 3 else "", i % 50, i % 7, i)
        flag = "-D" + mangle(label) + "=" + str(i)
        total += len(flag) + flag.count("_") + flag.find("FILE")
    return total

result = run(150000)
print("result:", result)
