#include "analysis/unused_types.h"

static const char *const unused_types[] = {
    "@@bazel_tools//tools/cpp:cc_runtimes_toolchain_type",
    "@@bazel_tools//tools/cpp:test_runner_toolchain_type",
    "@@bazel_tools//tools/launcher:launcher_maker_toolchain_type",
    "@@bazel_tools//tools/launcher:launcher_toolchain_type",
    "@@bazel_tools//tools/test:default_test_toolchain_type",
};

/* A key's label is the toolchain, and its `extra` the label of the type. */
static const void *warn(Task *task, NodeKey key, Diag *err)
{
    const Target *toolchain = load_target(task, key.label, err);
    if (toolchain)
        report(SEVERITY_WARNING, "toolchain-unused", toolchain->loc,
               "%s has no effect on the built-in rules, which ask for no toolchain of type %s",
               label_cstr(key.label), label_cstr((Label){key.extra}));
    return toolchain;
}

static void describe(NodeKey key, Buf *out)
{
    buf_format(out, "the type of %s", label_cstr(key.label));
}

static const NodeKind warning_node = {warn, describe};

bool unused_types_check(Task *task, const Target *toolchain, Label type, Diag *err)
{
    /* rules_cc registers this one, which starts a test as Thyme does. */
    if (str_ends_with(label_str(toolchain->label),
                      STR("//cc/private/toolchain/test:default_test_runner_toolchain")))
        return true;
    for (size_t i = 0; i < ARRAY_LEN(unused_types); i++) {
        if (str_is(label_str(type), unused_types[i]))
            return graph_get(task, (NodeKey){&warning_node, toolchain->label, 0, type.id}, err);
    }
    return true;
}
