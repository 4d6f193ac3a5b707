#include "cc/coverage.h"

#include "analysis/instrumentation.h"
#include "analysis/rule/coverage.h"
#include "base/path.h"

static bool has_instrumented_dep(const RuleContext *ctx, Sym attr_name)
{
    size_t attr = rule_class_find_attr(ctx->in.rule->rule_class, attr_name);
    DepList deps = attr == NO_ATTR ? (DepList){0} : ctx_deps(ctx, attr);
    for (size_t i = 0; i < deps.count; i++)
        if (instrumentation_covers(ctx->in.task, deps.items[i]->config, deps.items[i]->target))
            return true;
    return false;
}

bool cc_is_instrumented(const RuleContext *ctx)
{
    return ctx_collects_coverage(ctx) &&
           (ctx_is_instrumented(ctx) || has_instrumented_dep(ctx, SYM("deps")) ||
            has_instrumented_dep(ctx, SYM("implementation_deps")));
}

static void add_tools(RuleContext *ctx, const CcToolchain *toolchain)
{
    NamedStrings tools = toolchain->config->tool_paths;
    for (size_t i = 0; i < tools.count; i++) {
        Str name = tools.items[i].name;
        if (!str_is(name, "gcov") && !str_is(name, "llvm-cov") && !str_is(name, "llvm-profdata"))
            continue;
        Str path =
            path_normalize(ctx->arena, path_join(ctx->arena, toolchain->dir, tools.items[i].value));
        ctx_add_coverage_note(ctx, "tool", name, path);
        if (path_is_absolute(path))
            ctx_add_coverage_support(ctx, value_object(file_host(path)));
    }
    ctx_add_coverage_support(ctx, toolchain->files.coverage);
}

void cc_provide_coverage(RuleContext *ctx, const CcFeatures *features)
{
    if (cc_is_instrumented(ctx))
        add_tools(ctx, features->toolchain);
    ctx_provide_coverage(
        ctx, "srcs hdrs", "implementation_deps deps dynamic_deps data",
        "c cc cpp cxx c++ C cu cl h hh hpp ipp hxx h++ inc inl tlh tli H tcc S s asm");
}
