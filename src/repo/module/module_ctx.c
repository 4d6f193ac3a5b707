#include "repo/module/module_ctx.h"

#include "repo/ctx/ctx.h"

/* ---- Tags ---- */

typedef struct {
    Object header;
    const ModTag *written;
    Value fields; /* a frozen struct */
} Tag;

static const Type tag_type;

static const Tag *as_tag(Value value)
{
    return value_as(value, &tag_type);
}

static bool tag_get_attr(UNUSED Eval *ev, Value self, Sym name, Value *result)
{
    *result = struct_get(as_tag(self)->fields, name);
    return true;
}

static void tag_attr_names(Value self, Arena *arena, StrList *names)
{
    Sym name;
    Value value;
    for (size_t at = 0; struct_next(as_tag(self)->fields, &at, &name, &value);)
        vec_push(arena, names, sym_str(name));
}

static void tag_repr(Value self, Buf *out)
{
    const ModTag *tag = as_tag(self)->written;
    buf_format(out, "'%s' tag at %s:%u:%u", sym_cstr(tag->name), sym_cstr(tag->loc.file),
               tag->loc.line, tag->loc.column);
}

static const Type tag_type = {.name = "bazel_module_tag",
                              .repr = tag_repr,
                              .get_attr = tag_get_attr,
                              .attr_names = tag_attr_names};

static bool make_tag(Eval *ev, const ModNode *node, const ModTag *written, AttrList attrs,
                     Value *result)
{
    Arena *arena = heap_arena(eval_heap(ev));
    Sym *names = ARENA_ARRAY(arena, Sym, attrs.count);
    Value *values = ARENA_ARRAY(arena, Value, attrs.count);
    CallArgs args = keywords_as_call(arena, written->attrs);
    LabelReader reader = {.base = {.repo = node->repo}};
    if (!attrs_bind(ev, sym_str(written->name), attrs, &args, &reader, values))
        return diag_locate(eval_diag(ev), written->loc);
    for (size_t i = 0; i < attrs.count; i++) {
        names[i] = attrs.items[i].name;
        if (!value_is_set(values[i]))
            values[i] = attrs.items[i].default_value;
    }
    Tag *tag = heap_new(eval_heap(ev), &tag_type, sizeof *tag);
    tag->written = written;
    tag->fields = struct_new(heap_frozen(), VALUE_UNSET, names, values, attrs.count);
    *result = value_object(tag);
    return true;
}

/* ---- Modules ---- */

typedef struct {
    Eval *ev;
    const ExtensionDef *def;
    Buf *summary;
    Sym *class_names;
    Value *lists; /* of the tags of each class, in the module at hand */
} Gathering;

static bool fail_no_class(const Gathering *g, const ModTag *tag)
{
    Diag *err = eval_diag(g->ev);
    StrList names = {0};
    for (size_t i = 0; i < g->def->tag_classes.count; i++)
        vec_push(heap_arena(eval_heap(g->ev)), &names, sym_str(g->class_names[i]));
    diag_set(err, "no-such-tag", tag->loc, "the extension has no tag named '%s'",
             sym_cstr(tag->name));
    return diag_suggest_nearest(err, sym_str(tag->name), names);
}

static bool gather_tags(const Gathering *g, const ModUse *use)
{
    size_t class_count = g->def->tag_classes.count;
    buf_format(g->summary, "use %d\n", use->usage->has_non_dev_use);
    for (size_t i = 0; i < use->usage->tags.count; i++) {
        const ModTag *written = &use->usage->tags.items[i];
        size_t c = 0;
        while (c < class_count && !sym_equal(g->class_names[c], written->name))
            c++;
        if (c == class_count)
            return fail_no_class(g, written);
        Value tag = VALUE_UNSET;
        if (!make_tag(g->ev, use->node, written, g->def->tag_classes.items[c].attrs, &tag))
            return false;
        list_append(eval_heap(g->ev), g->lists[c], tag);
        buf_format(g->summary, "tag %s %d ", sym_cstr(written->name), written->is_dev);
        value_repr(as_tag(tag)->fields, g->summary);
    }
    return true;
}

static Value begin_module(const Gathering *g, const ModNode *node)
{
    Heap *heap = eval_heap(g->ev);
    size_t class_count = g->def->tag_classes.count;
    for (size_t i = 0; i < class_count; i++)
        g->lists[i] = list_new(heap, NULL, 0);
    buf_format(g->summary, "\nmodule %s %s %s\n", sym_cstr(node->file->name),
               node->file->version.ptr, sym_cstr(node->repo));
    Sym names[] = {SYM("name"), SYM("version"), SYM("is_root"), SYM("tags")};
    Value values[] = {string_of_sym(node->file->name), string_new(heap, node->file->version),
                      value_bool(!node->repo.id),
                      struct_new(heap, VALUE_UNSET, g->class_names, g->lists, class_count)};
    return struct_new(heap, VALUE_UNSET, names, values, ARRAY_LEN(names));
}

/* ---- The context ---- */

typedef struct {
    Object header;
    Value modules;
    bool root_has_non_dev_use;
} ModuleCtx;

static const Type module_ctx_type;
static const Type metadata_type = {.name = "extension_metadata"};
static const Object metadata = OBJECT_STATIC(&metadata_type);

static bool get_modules(UNUSED Eval *ev, Value self, Value *result)
{
    *result = ((const ModuleCtx *)value_as(self, &module_ctx_type))->modules;
    return true;
}

static bool get_root_has_non_dev(UNUSED Eval *ev, Value self, Value *result)
{
    *result =
        value_bool(((const ModuleCtx *)value_as(self, &module_ctx_type))->root_has_non_dev_use);
    return true;
}

/* What an earlier run left in the lockfile, to save work. Thyme writes none. */
static bool get_facts(UNUSED Eval *ev, UNUSED Value self, Value *result)
{
    *result = dict_empty();
    return true;
}

static bool call_is_dev(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = value_bool(as_tag(args[0])->written->is_dev);
    return true;
}

/* Its arguments serve `mod tidy` and the writing of lockfiles, and change no repository. */
static bool call_metadata(UNUSED Eval *ev, UNUSED Value self, UNUSED const Value *args,
                          Value *result)
{
    *result = value_object(&metadata);
    return true;
}

static const Builtin methods[] = {
    {"extension_metadata", call_metadata,
     (const Param[]){{"root_module_direct_deps", T_SEQUENCE | T_STRING | T_NONE, P_NAMED},
                     {"root_module_direct_dev_deps", T_SEQUENCE | T_STRING | T_NONE, P_NAMED},
                     {"reproducible", T_BOOL, P_NAMED},
                     {"facts", 0, P_NAMED},
                     {0}}},
    {"is_dev_dependency", call_is_dev, (const Param[]){{"tag", 0, P_REQUIRED, &tag_type}, {0}}},
    {0},
};

static void visit(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((ModuleCtx *)self)->modules);
}

static const Type module_ctx_type = {
    .name = "module_ctx",
    .fields = (const Field[]){{"modules", get_modules},
                              {"facts", get_facts},
                              {"root_module_has_non_dev_dependency", get_root_has_non_dev},
                              {0}},
    .methods = methods,
    .visit = visit,
    .get_attr = repo_ctx_get_attr,
    .attr_names = repo_ctx_attr_names,
};

bool module_ctx_new(Eval *ev, const ModExtension *extension, const ExtensionDef *def, Buf *summary,
                    Value *ctx)
{
    Heap *heap = eval_heap(ev);
    size_t class_count = def->tag_classes.count;
    Gathering g = {ev, def, summary, ARENA_ARRAY(heap_arena(heap), Sym, class_count),
                   ARENA_ARRAY(heap_arena(heap), Value, class_count)};
    for (size_t i = 0; i < class_count; i++)
        g.class_names[i] = def->tag_classes.items[i].name;

    ModuleCtx *object = heap_new(heap, &module_ctx_type, sizeof *object);
    object->modules = list_new(heap, NULL, 0);
    for (size_t i = 0; i < extension->uses.count; i++) {
        const ModUse *use = &extension->uses.items[i];
        /* A module that spells the file in two ways has two uses. */
        if (i == 0 || use[-1].node != use->node)
            list_append(heap, object->modules, begin_module(&g, use->node));
        object->root_has_non_dev_use |= !use->node->repo.id && use->usage->has_non_dev_use;
        if (!gather_tags(&g, use))
            return false;
    }
    *ctx = value_object(object);
    return true;
}

bool module_ctx_is_result(Value value)
{
    return value_is_none(value) || value_as(value, &metadata_type);
}
