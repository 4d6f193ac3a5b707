"""A repository that is made from an attribute, a variable, a file and a folder's names."""

def _made(ctx):
    names = sorted([entry.basename for entry in ctx.path(ctx.attr.shelf).readdir()])
    words = [ctx.attr.word, ctx.getenv("GRAIN", ""), ctx.read(Label("//:seed")).strip()] + names
    ctx.file("values.bzl", "MADE = %r\n" % ctx.attr.word)
    ctx.file("made.txt", " ".join(words) + "\n", executable = False)
    ctx.file("of-%s.txt" % ctx.getenv("GRAIN", ""), "", executable = False)
    ctx.symlink(Label("//:seed"), "seed.txt")
    ctx.file("BUILD", """filegroup(
    name = "files",
    srcs = glob(["*.txt"]),
    visibility = ["//visibility:public"],
)
""")

made = repository_rule(_made, attrs = {"word": attr.string(), "shelf": attr.string()})

extension = module_extension(
    lambda ctx: [
        made(name = "made", word = tag.word, shelf = tag.shelf)
        for tag in ctx.modules[0].tags.made
    ] and None,
    tag_classes = {"made": tag_class(attrs = {"word": attr.string(), "shelf": attr.string()})},
)
