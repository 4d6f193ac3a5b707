/* The method through which @bazel_tools//tools/cpp finds Visual Studio. */
#include "probe/visual_studio.h"
#include "repo/ctx/ctx.h"
#include "repo/settings.h"

static Str read_variable(void *context, Str name)
{
    RepoCtx *ctx = context;
    Str value;
    inputs_add(&ctx->inputs, INPUT_VARIABLE, name);
    return settings_getenv(ctx->task, name, &value) ? value : STR("");
}

static void watch(void *context, Look how, Str path)
{
    static const InputKind kinds[] = {
        [LOOK_KIND] = INPUT_KIND, [LOOK_LISTING] = INPUT_LISTING, [LOOK_PROGRAM] = INPUT_PROGRAM};
    repo_ctx_watch(context, kinds[how], path);
}

static bool call_visual_studio(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Lookout lookout = {ctx->arena, ctx, read_variable, watch};
    VisualStudio vs;
    if (!visual_studio_find(&lookout, arg_string(args[0]), &vs, eval_diag(ev)))
        return false;
    Heap *heap = eval_heap(ev);
    const struct {
        const char *name;
        Value value;
    } facts[] = {
        {"vc", string_new(heap, vs.vc)},
        {"bin_dir", string_new(heap, vs.bin_dir)},
        {"sdk", string_new(heap, vs.sdk)},
        {"INCLUDE", list_of_strings(heap, vs.include_dirs)},
        {"LIB", list_of_strings(heap, vs.lib_dirs)},
        {"PATH", list_of_strings(heap, vs.path_dirs)},
    };
    *result = dict_new(heap);
    for (size_t i = 0; i < ARRAY_LEN(facts); i++)
        dict_set(heap, *result, string_new(heap, str_from(facts[i].name)), facts[i].value);
    return true;
}

const Builtin ctx_windows_methods[] = {
    {"_visual_studio", call_visual_studio, (const Param[]){{"vc", T_STRING | T_NONE}, {0}}},
    {0},
};
