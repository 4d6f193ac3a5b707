/* A request replaces a suite with its tests before analysis. This serves a suite that is a
 * dependency. */
#include "analysis/rule/context.h"
#include "rules/plain.h"

enum { SUITE_TESTS, SUITE_TESTONLY, SUITE_ATTR_COUNT };

static const AttrDef suite_attrs[SUITE_ATTR_COUNT] = {
    [SUITE_TESTS] = {"tests", ATTR_LABEL_LIST, ATTR_FIXED,
                     .doc = "Tests and suites. With none, all tests of the package that are not "
                            "tagged \"manual\"."},
    [SUITE_TESTONLY] = {"testonly", ATTR_BOOL, ATTR_FIXED, "True",
                        .doc = "Whether only tests and other such targets may depend on it."},
};

static bool is_test_or_suite(const Target *target)
{
    return target->kind == TARGET_RULE && ((target->rule_class->flags & RULE_TEST) ||
                                           target->rule_class->native == &test_suite_rule);
}

static bool suite_analyse(RuleContext *ctx, Diag *err)
{
    DepList tests = ctx_deps(ctx, SUITE_TESTS);
    for (size_t i = 0; i < tests.count; i++) {
        if (!is_test_or_suite(tests.items[i]->target))
            return ctx_fail(ctx, SUITE_TESTS, err, "%s is neither a test nor a test_suite",
                            label_cstr(tests.items[i]->label));
    }
    RunfilesBuilder runfiles = {.arena = ctx->arena};
    ctx_add_data_runfiles(ctx, SUITE_TESTS, &runfiles);
    ctx->data_runfiles = runfiles_build(&runfiles, ctx->heap);
    return true;
}

const RuleDef test_suite_rule = {
    .name = "test_suite",
    .attrs = suite_attrs,
    .attr_count = SUITE_ATTR_COUNT,
    .analyse = suite_analyse,
    .doc = "Gives a set of tests one name. Its tags filter them.",
};
