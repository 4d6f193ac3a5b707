#include "cc/api/api.h"
#include "load/label_value.h"
#include "load/load.h"

typedef struct {
    Object header;
    const Config *config;
} Fragment;

static const Type fragment_type;

static const Config *config_of(Value self)
{
    return ((const Fragment *)value_as(self, &fragment_type))->config;
}

static bool give_list(Eval *ev, StrList words, Value *result)
{
    *result = list_of_strings(eval_heap(ev), words);
    return true;
}

static bool get_copts(Eval *ev, Value self, Value *result)
{
    return give_list(ev, cc_copts(heap_arena(eval_heap(ev)), config_of(self), FLAG_COPT), result);
}

static bool get_cxxopts(Eval *ev, Value self, Value *result)
{
    return give_list(ev, cc_copts(heap_arena(eval_heap(ev)), config_of(self), FLAG_CXXOPT), result);
}

static bool get_conlyopts(Eval *ev, Value self, Value *result)
{
    return give_list(ev, config_list(config_of(self), FLAG_CONLYOPT), result);
}

static bool get_linkopts(Eval *ev, Value self, Value *result)
{
    return give_list(ev, config_list(config_of(self), FLAG_LINKOPT), result);
}

static bool get_custom_malloc(Eval *ev, Value self, Value *result)
{
    Str text = config_string(config_of(self), FLAG_CUSTOM_MALLOC);
    Label label = NO_LABEL;
    if (text.len && !load_parse_label(eval_task(ev), text, (PackageId){0}, &label, eval_diag(ev)))
        return false;
    *result = text.len ? label_value(label) : VALUE_NONE;
    return true;
}

static const Field fragment_fields[] = {
    {"copts", get_copts},
    {"cxxopts", get_cxxopts},
    {"conlyopts", get_conlyopts},
    {"linkopts", get_linkopts},
    {"custom_malloc", get_custom_malloc},
    {0},
};

static const Type fragment_type = {.name = "cpp", .fields = fragment_fields};

Value cc_fragment_new(RuleContext *ctx)
{
    Fragment *fragment = heap_new(ctx->heap, &fragment_type, sizeof *fragment);
    fragment->config = ctx->in.config;
    return value_object(fragment);
}
