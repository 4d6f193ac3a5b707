#include "repo/ctx/python.h"

#include "probe/python.h"
#include "repo/ctx/ctx.h"

static Value facts_to_dict(Heap *heap, const PythonFacts *facts)
{
    Str version =
        str_format(heap_arena(heap), "%d.%d.%d", facts->major, facts->minor, facts->micro);
    const struct {
        const char *name;
        Str text;
    } fields[] = {
        {"version", version},
        {"executable", facts->executable},
        {"implementation", facts->implementation},
        {"os", facts->os},
        {"cpu", facts->cpu},
        {"abi_tag", facts->abi_tag},
        {"prefix", facts->prefix},
        {"include_dir", facts->include_dir},
        {"lib_dir", facts->lib_dir},
        {"import_library", facts->import_library},
    };
    Value dict = dict_new(heap);
    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        dict_set(heap, dict, string_new(heap, str_from(fields[i].name)),
                 string_new(heap, fields[i].text));
    dict_set(heap, dict, string_new(heap, STR("runs_here")), value_bool(facts->runs_here));
    return dict;
}

bool ctx_probe_python(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoCtx *ctx = eval_repo_ctx(ev);
    Str path = str_copy(ctx->arena, string_str(args[0]));
    repo_ctx_watch(ctx, INPUT_PROGRAM, path);
    PythonFacts facts;
    Diag why = {0};
    task_wait_begin(ctx->task);
    bool is_usable = python_probe(ctx->arena, path, &facts, &why);
    task_wait_end(ctx->task);
    if (repo_ctx_interrupted(eval_diag(ev)))
        return false;
    if (is_usable && facts.executable.len)
        repo_ctx_watch(ctx, INPUT_PROGRAM, facts.executable);
    *result =
        is_usable ? facts_to_dict(eval_heap(ev), &facts) : string_new(eval_heap(ev), why.message);
    return true;
}

bool ctx_inform(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    report(SEVERITY_INFO, NULL, NO_LOC, STR_FMT, STR_ARG(string_str(args[0])));
    *result = VALUE_NONE;
    return true;
}
