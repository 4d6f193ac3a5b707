/* provider(), and making instances. */
#include "load/provider.h"

#include "load/bzl.h"
#include "load/loader.h"

typedef struct ProviderSchema {
    bool lists_fields;
    VEC(Sym) fields;
    Value init; /* or unset */
} ProviderSchema;

/* The second result of provider(init = ...), which skips `init`. */
typedef struct {
    Object header;
    const Provider *provider;
} RawConstructor;

static const char *name_of(const Provider *provider)
{
    return provider->name ? provider->name : "the provider";
}

const Provider *provider_of(Value instance)
{
    if (!value_is_struct(instance))
        return value_type(instance)->constructor;
    Value constructor = struct_constructor(instance);
    return value_is_set(constructor) ? value_as(constructor, &provider_type) : NULL;
}

static bool check_field(Eval *ev, const Provider *provider, Sym name)
{
    const ProviderSchema *schema = provider->schema;
    for (size_t i = 0; i < schema->fields.count; i++) {
        if (sym_equal(schema->fields.items[i], name))
            return true;
    }
    StrList names = {0};
    for (size_t i = 0; i < schema->fields.count; i++)
        vec_push(heap_arena(eval_heap(ev)), &names, sym_str(schema->fields.items[i]));
    diag_set(eval_diag(ev), "no-such-field", eval_argument_loc(ev, name), "%s has no field '%s'",
             name_of(provider), sym_cstr(name));
    return diag_suggest_nearest(eval_diag(ev), sym_str(name), names);
}

static bool instantiate(Eval *ev, const Provider *provider, const CallArgs *args, Value *result)
{
    if (args->positional_count > 0)
        return eval_fail(ev, "%s takes only keyword arguments", name_of(provider));
    for (size_t i = 0; provider->schema->lists_fields && i < args->named_count; i++) {
        if (!check_field(ev, provider, args->names[i]))
            return false;
    }
    *result = struct_new(eval_heap(ev), value_object(provider), args->names, args->named,
                         args->named_count);
    return true;
}

static bool call_init(Eval *ev, const Provider *provider, const CallArgs *args, Value *result)
{
    Value fields, key, value;
    if (!eval_call(ev, provider->schema->init, args, &fields))
        return false;
    if (!value_has_type(fields, T_DICT))
        return eval_fail(ev, "the init function of %s must return a dict, not %s",
                         name_of(provider), value_type_name(fields));

    Arena *arena = heap_arena(eval_heap(ev));
    Sym *names = ARENA_ARRAY(arena, Sym, dict_count(fields));
    Value *values = ARENA_ARRAY(arena, Value, dict_count(fields));
    CallArgs raw = {.names = names, .named = values};
    for (size_t at = 0; dict_next(fields, &at, &key, &value); raw.named_count++) {
        if (!value_is_string(key))
            return eval_fail(ev, "the init function of %s returned a key of type %s",
                             name_of(provider), value_type_name(key));
        names[raw.named_count] = sym_intern(string_str(key));
        values[raw.named_count] = value;
    }
    return instantiate(ev, provider, &raw, result);
}

static bool call_builtin(Eval *ev, Value self, const Builtin *construct, const CallArgs *args,
                         Value *result)
{
    size_t count = 0;
    while (construct->params && construct->params[count].name)
        count++;
    Value *bound = ARENA_ARRAY(heap_arena(eval_heap(ev)), Value, count + 1);
    return eval_bind(ev, construct->name, construct->params, args, bound) &&
           construct->call(ev, self, bound, result);
}

static bool call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    const Provider *provider = value_as(self, &provider_type);
    if (provider->construct)
        return call_builtin(ev, self, provider->construct, args, result);
    if (!provider->schema)
        return eval_fail(ev, "Starlark cannot make an instance of %s in Thyme", provider->name);
    if (value_is_set(provider->schema->init))
        return call_init(ev, provider, args, result);
    return instantiate(ev, provider, args, result);
}

static bool bind_global(UNUSED Eval *ev, Value self, Sym name)
{
    Provider *provider = value_as(self, &provider_type);
    if (!provider->name)
        provider->name = sym_cstr(name);
    return true;
}

static void write_repr(Value self, Buf *out)
{
    const Provider *provider = value_as(self, &provider_type);
    if (provider->schema)
        buf_add(out, STR("<provider>"));
    else
        buf_format(out, "<function %s>", provider->name);
}

const Type provider_type = {
    .name = "Provider",
    .repr = write_repr,
    .call = call,
    .bind_global = bind_global,
};

static bool call_raw(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    return instantiate(ev, ((const RawConstructor *)value_to_object(self))->provider, args, result);
}

static const Type raw_constructor_type = {.name = "RawConstructor", .call = call_raw};

enum { PROVIDER_DOC, PROVIDER_FIELDS, PROVIDER_INIT };

static bool make_provider(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ProviderSchema *schema = ARENA_NEW(arena_forever(), ProviderSchema);
    schema->lists_fields = value_is_given(args[PROVIDER_FIELDS]);
    ValueSpan fields = {0};
    if (schema->lists_fields && !eval_items(ev, args[PROVIDER_FIELDS], &fields))
        return false;
    for (size_t i = 0; i < fields.count; i++) {
        if (!value_is_string(fields.items[i]))
            return eval_fail(ev, "the name of a field must be a string, not %s",
                             value_type_name(fields.items[i]));
        vec_push(arena_forever(), &schema->fields, sym_intern(string_str(fields.items[i])));
    }

    Provider *provider = heap_new(heap_frozen(), &provider_type, sizeof *provider);
    provider->schema = schema;
    *result = value_object(provider);
    if (value_is_given(args[PROVIDER_INIT])) {
        bzl_keep(ev, &schema->init, args[PROVIDER_INIT]);
        RawConstructor *raw = heap_new(heap_frozen(), &raw_constructor_type, sizeof *raw);
        raw->provider = provider;
        *result = tuple_new(eval_heap(ev), (Value[]){*result, value_object(raw)}, 2);
    }
    return true;
}

static const Param provider_params[] = {
    [PROVIDER_DOC] = {"doc", T_STRING | T_NONE},
    [PROVIDER_FIELDS] = {"fields", T_SEQUENCE | T_DICT | T_NONE, P_NAMED},
    [PROVIDER_INIT] = {"init", T_CALLABLE | T_NONE, P_NAMED},
    {0},
};

static const Builtin builtins[] = {{"provider", make_provider, provider_params}, {0}};

void provider_install(Loader *loader)
{
    scope_define_builtins(loader->bzl_scope, builtins);
}
