#include "load/attr_value.h"

#include "load/label_value.h"
#include "load/select.h"
#include "starlark/depset.h"

#include <stdlib.h>

typedef enum { SHAPE_SCALAR, SHAPE_LIST, SHAPE_DICT } Shape;

static const struct {
    const char *phrase;
    Shape shape;
    AttrType item, key;
} types[] = {
    [ATTR_BOOL] = {"a bool"},
    [ATTR_INT] = {"an int"},
    [ATTR_INT_LIST] = {"a list of ints", SHAPE_LIST, ATTR_INT},
    [ATTR_STRING] = {"a string"},
    [ATTR_STRING_LIST] = {"a list of strings", SHAPE_LIST, ATTR_STRING},
    [ATTR_STRING_DICT] = {"a dict of strings", SHAPE_DICT, ATTR_STRING, ATTR_STRING},
    [ATTR_STRING_LIST_DICT] = {"a dict of lists of strings", SHAPE_DICT, ATTR_STRING_LIST,
                               ATTR_STRING},
    [ATTR_LABEL] = {"a label"},
    [ATTR_LABEL_LIST] = {"a list of labels", SHAPE_LIST, ATTR_LABEL},
    [ATTR_LABEL_KEYED_STRING_DICT] = {"a dict from labels to strings", SHAPE_DICT, ATTR_STRING,
                                      ATTR_LABEL},
    [ATTR_STRING_KEYED_LABEL_DICT] = {"a dict from strings to labels", SHAPE_DICT, ATTR_LABEL,
                                      ATTR_STRING},
    [ATTR_OUTPUT] = {"a file's name"},
    [ATTR_OUTPUT_LIST] = {"a list of file names", SHAPE_LIST, ATTR_OUTPUT},
};

/* Longer lists are checked for repeats with a table. */
enum { SHORT_LIST = 16, SHOWN_BYTES = 60 };

const char *attr_type_phrase(AttrType type)
{
    return types[type].phrase;
}

Attr attr_make(Sym name, AttrType type, uint32_t flags)
{
    Attr attr = {.name = name, .type = type, .flags = flags, .default_value = VALUE_NONE};
    if (types[type].shape == SHAPE_LIST)
        attr.default_value = list_empty();
    else if (types[type].shape == SHAPE_DICT)
        attr.default_value = dict_empty();
    else if (type == ATTR_BOOL)
        attr.default_value = VALUE_FALSE;
    else if (type == ATTR_INT)
        attr.default_value = value_int(0);
    else if (type == ATTR_STRING)
        attr.default_value = string_of_sym((Sym){0});
    if (attr_is_output(&attr))
        attr.flags |= ATTR_FIXED;
    return attr;
}

static const char *shown(Eval *ev, Value value)
{
    Buf text = {.arena = heap_arena(eval_heap(ev))};
    value_repr(value, &text);
    if (text.len > SHOWN_BYTES) {
        for (text.len = SHOWN_BYTES; (text.ptr[text.len] & 0xc0) == 0x80;)
            text.len--;
        buf_add(&text, STR("..."));
    }
    return buf_str(&text).ptr;
}

static bool fail_type(const Conversion *c, AttrType type, Value value)
{
    Diag *err = eval_diag(c->ev);
    diag_set(err, "attribute-type", NO_LOC, "'%s' takes %s, but %s %s (%s)",
             sym_cstr(c->attr->name), types[c->attr->type].phrase,
             type == c->attr->type ? "got" : "it holds", shown(c->ev, value),
             value_type_name(value));
    if (type == c->attr->type && types[type].shape == SHAPE_LIST && value_is_string(value))
        diag_fix(err, "%s = [%s]", sym_cstr(c->attr->name), shown(c->ev, value));
    else if (type != c->attr->type && value_has_type(value, T_SEQUENCE))
        diag_fix(err, "join lists with +, instead of putting one in another");
    else if (value_as(value, &select_type))
        diag_fix(err, "join select() to a list with +; it cannot stand in a list or a select()");
    return false;
}

static bool convert_label(const Conversion *c, AttrType type, Value value, Value *out)
{
    Label label;
    if (value_is_string(value)) {
        if (!label_read(eval_task(c->ev), c->reader, string_str(value), &label, eval_diag(c->ev)))
            return false;
    } else if (!value_as_label(value, &label)) {
        return fail_type(c, type, value);
    }
    if (type == ATTR_OUTPUT && !package_id_equal(label_package(label), c->reader->base))
        return diag_set(eval_diag(c->ev), "bad-output", NO_LOC,
                        "the output %s is not in the rule's package", label_cstr(label));
    *out = label_value(label);
    return true;
}

static bool convert_scalar(const Conversion *c, AttrType type, Value value, Value *out)
{
    int64_t number;
    *out = value;
    switch (type) {
    case ATTR_BOOL:
        if (value_has_type(value, T_INT) && value_as_int(value, &number) && !(number & ~1))
            *out = value_bool(number);
        return value_has_type(*out, T_BOOL) || fail_type(c, type, value);
    case ATTR_INT:
        if (c->attr->flags & ATTR_TRISTATE && value_has_type(value, T_BOOL))
            *out = value_int(value_truth(value));
        if (!value_has_type(*out, T_INT))
            return fail_type(c, type, value);
        return (value_as_int(*out, &number) && number >= INT32_MIN && number <= INT32_MAX) ||
               diag_set(eval_diag(c->ev), "attribute-value", NO_LOC,
                        "'%s' takes 32-bit ints, but got %s", sym_cstr(c->attr->name),
                        shown(c->ev, value));
    case ATTR_STRING:
        if (!value_is_string(value))
            return fail_type(c, type, value);
        if (!value_is_frozen(value))
            *out = string_new(heap_frozen(), string_str(value));
        return true;
    default:
        return convert_label(c, type, value, out);
    }
}

static bool fail_repeated(const Conversion *c, Value label)
{
    Label repeated = NO_LABEL;
    value_as_label(label, &repeated);
    diag_set(eval_diag(c->ev), "duplicate-label", NO_LOC, "%s is in '%s' twice",
             label_cstr(repeated), sym_cstr(c->attr->name));
    return diag_fix(eval_diag(c->ev), "remove one of them");
}

static bool check_distinct(const Conversion *c, Arena *arena, const Value *labels, size_t count)
{
    IntMap seen = {0};
    for (size_t i = 0; i < count; i++) {
        bool repeated = count > SHORT_LIST && !int_map_add(arena, &seen, labels[i].bits);
        for (size_t j = 0; count <= SHORT_LIST && j < i; j++)
            repeated |= value_same(labels[i], labels[j]);
        if (repeated)
            return fail_repeated(c, labels[i]);
    }
    return true;
}

static int compare_strings(const void *a, const void *b)
{
    return str_compare(string_str(*(const Value *)a), string_str(*(const Value *)b));
}

static bool convert_list(const Conversion *c, AttrType type, Value value, Value *out)
{
    ValueSpan items;
    if (value_is_depset(value)) {
        ValueList flat = depset_flatten(heap_arena(eval_heap(c->ev)), value);
        items = (ValueSpan){flat.items, flat.count};
    } else if (!value_has_type(value, T_SEQUENCE) && !value_type(value)->iterate) {
        return fail_type(c, type, value);
    } else if (!eval_items(c->ev, value, &items)) {
        return false;
    }

    *out = list_empty();
    if (items.count == 0)
        return true;
    ArenaMark scratch = scratch_begin(NULL);
    Value *converted = ARENA_ARRAY(scratch.arena, Value, items.count);
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++)
        ok = convert_scalar(c, types[type].item, items.items[i], &converted[i]);
    if (ok && type == ATTR_LABEL_LIST && !(c->attr->flags & ATTR_NO_DEP))
        ok = check_distinct(c, scratch.arena, converted, items.count);
    if (ok && c->attr->flags & ATTR_SORTED)
        qsort(converted, items.count, sizeof(Value), compare_strings);
    if (ok) {
        bool can_share = value_is_frozen(value) && value_has_type(value, T_LIST) &&
                         memcmp(converted, items.items, items.count * sizeof(Value)) == 0;
        *out = can_share ? value : list_new(heap_frozen(), converted, items.count);
    }
    arena_release(scratch);
    return ok;
}

static bool convert_item(const Conversion *c, AttrType type, Value value, Value *out)
{
    return types[type].shape == SHAPE_LIST ? convert_list(c, type, value, out)
                                           : convert_scalar(c, type, value, out);
}

static bool convert_dict(const Conversion *c, AttrType type, Value value, Value *out)
{
    if (!value_has_type(value, T_DICT))
        return fail_type(c, type, value);
    *out = dict_count(value) ? dict_new(heap_frozen()) : dict_empty();
    Value key, item;
    for (size_t at = 0; dict_next(value, &at, &key, &item);) {
        if (!convert_scalar(c, types[type].key, key, &key) ||
            !convert_item(c, types[type].item, item, &item))
            return false;
        if (value_is_set(dict_get(*out, key)))
            return fail_repeated(c, key);
        dict_set(heap_frozen(), *out, key, item);
    }
    return true;
}

static bool check_allowed(const Conversion *c, Value value)
{
    ValueSpan allowed = sequence_items(c->attr->allowed_values);
    bool is_allowed = allowed.count == 0;
    for (size_t i = 0; !is_allowed && i < allowed.count; i++)
        is_allowed = value_equal(allowed.items[i], value);
    if (is_allowed)
        return true;

    Buf choices = {.arena = heap_arena(eval_heap(c->ev))};
    StrList names = {0};
    for (size_t i = 0; i < allowed.count; i++) {
        buf_format(&choices, "%s%s", i ? ", " : "", shown(c->ev, allowed.items[i]));
        if (value_is_string(allowed.items[i]))
            vec_push(choices.arena, &names, string_str(allowed.items[i]));
    }
    diag_set(eval_diag(c->ev), "attribute-value", NO_LOC, "'%s' cannot be %s; it is one of %s",
             sym_cstr(c->attr->name), shown(c->ev, value), buf_str(&choices).ptr);
    return value_is_string(value) &&
           diag_suggest_nearest(eval_diag(c->ev), string_str(value), names);
}

static bool convert_plain(const Conversion *c, Value value, Value *out)
{
    AttrType type = c->attr->type;
    if (types[type].shape == SHAPE_DICT)
        return convert_dict(c, type, value, out);
    return convert_item(c, type, value, out) && check_allowed(c, *out);
}

static bool convert_branches(const Conversion *c, Value branches, Value *out)
{
    const uint32_t flags_that_convert = ATTR_SORTED | ATTR_NO_DEP | ATTR_TRISTATE;
    bool is_shared = value_is_frozen(branches) && !value_is_set(c->attr->allowed_values) &&
                     !(c->attr->flags & flags_that_convert);
    uint64_t cache_key = branches.bits * ARRAY_LEN(types) + c->attr->type;
    MapValue *known = is_shared ? int_map_find(c->selects, cache_key) : NULL;
    if (known) {
        *out = (Value){known->number};
        return true;
    }

    *out = dict_new(heap_frozen());
    Value key, value;
    for (size_t at = 0; dict_next(branches, &at, &key, &value);) {
        if (!convert_label(c, ATTR_LABEL, key, &key) ||
            (!value_is_none(value) && !convert_plain(c, value, &value)))
            return false;
        dict_set(heap_frozen(), *out, key, value);
    }
    if (is_shared)
        int_map_put(task_arena(eval_task(c->ev)), c->selects, cache_key, NULL)->number = out->bits;
    return true;
}

static bool convert_select(const Conversion *c, const Select *written, Value *out)
{
    const Attr *attr = c->attr;
    if (!c->selects || attr->flags & ATTR_FIXED)
        return diag_set(eval_diag(c->ev), "not-configurable", NO_LOC,
                        "'%s' cannot depend on the configuration, so it takes no select()",
                        sym_cstr(attr->name));
    if (written->count > 1 && (attr->type == ATTR_BOOL || attr->type == ATTR_LABEL))
        return diag_set(eval_diag(c->ev), "attribute-type", NO_LOC,
                        "'%s' takes %s, so nothing can be joined to its select()",
                        sym_cstr(attr->name), types[attr->type].phrase);

    /* Only the sum of a string's parts can be one of the allowed values. */
    Attr part_attr = *attr;
    if (written->count > 1)
        part_attr.allowed_values = VALUE_UNSET;
    Conversion parts = *c;
    parts.attr = &part_attr;

    Select *select = select_new(heap_frozen(), written->count);
    for (size_t i = 0; i < written->count; i++) {
        const SelectPart *from = &written->parts[i];
        SelectPart *to = &select->parts[i];
        if (value_is_set(from->plain) ? !convert_plain(&parts, from->plain, &to->plain)
                                      : !convert_branches(&parts, from->branches, &to->branches))
            return false;
        if (value_is_set(from->no_match_error))
            to->no_match_error = heap_snapshot(from->no_match_error);
    }
    *out = value_object(select);
    return true;
}

bool attr_convert(const Conversion *conversion, Value value, Value *out)
{
    const Select *select = value_as(value, &select_type);
    return select ? convert_select(conversion, select, out) : convert_plain(conversion, value, out);
}

bool attr_convert_argument(const Conversion *conversion, Value value, Value *out)
{
    Eval *ev = conversion->ev;
    return attr_convert(conversion, value, out) ||
           diag_locate(eval_diag(ev), eval_argument_loc(ev, conversion->attr->name));
}

size_t attr_for_argument(Eval *ev, Str callee, const Attr *attrs, size_t count, Sym name)
{
    for (size_t i = 0; i < count; i++) {
        if (sym_equal(attrs[i].name, name) && !attr_is_private(&attrs[i]))
            return i;
    }
    StrList names = {0};
    for (size_t i = 0; i < count; i++) {
        if (!attr_is_private(&attrs[i]))
            vec_push(heap_arena(eval_heap(ev)), &names, sym_str(attrs[i].name));
    }
    diag_set(eval_diag(ev), "no-such-attribute", eval_argument_loc(ev, name),
             "no such attribute '%s' in " STR_FMT, sym_cstr(name), STR_ARG(callee));
    diag_suggest_nearest(eval_diag(ev), sym_str(name), names);
    return NO_ATTR;
}

bool attr_fail_missing(Eval *ev, Str callee, const Attr *attr)
{
    diag_set(eval_diag(ev), "missing-attribute", NO_LOC,
             STR_FMT " lacks the mandatory attribute '%s'", STR_ARG(callee), sym_cstr(attr->name));
    return diag_fix(eval_diag(ev), "give it %s", types[attr->type].phrase);
}

bool attrs_bind(Eval *ev, Str callee, AttrList attrs, const CallArgs *args,
                const LabelReader *reader, Value *out)
{
    if (args->positional_count > 0)
        return eval_fail(ev, STR_FMT " takes only keyword arguments", STR_ARG(callee));
    for (size_t i = 0; i < attrs.count; i++)
        out[i] = VALUE_UNSET;
    for (size_t i = 0; i < args->named_count; i++) {
        size_t index = attr_for_argument(ev, callee, attrs.items, attrs.count, args->names[i]);
        if (index == NO_ATTR)
            return false;
        Conversion conversion = {ev, reader, &attrs.items[index]};
        if (!value_is_none(args->named[i]) &&
            !attr_convert_argument(&conversion, args->named[i], &out[index]))
            return false;
    }
    for (size_t i = 0; i < attrs.count; i++) {
        const Attr *attr = &attrs.items[i];
        if (attr->flags & ATTR_MANDATORY && !value_is_set(out[i]))
            return attr_fail_missing(ev, callee, attr);
        if (attr->flags & ATTR_NON_EMPTY && value_is_set(out[i]) && !value_truth(out[i]))
            return diag_set(eval_diag(ev), "attribute-value", eval_argument_loc(ev, attr->name),
                            "'%s' must not be empty", sym_cstr(attr->name));
    }
    return true;
}

void attr_visit_labels(Value value, void (*visit)(void *context, Label label), void *context)
{
    Label label;
    Value key, item;
    const Select *select = value_as(value, &select_type);
    if (!value_is_set(value))
        return;
    if (value_as_label(value, &label)) {
        visit(context, label);
    } else if (select) {
        for (size_t i = 0; i < select->count; i++) {
            attr_visit_labels(select->parts[i].plain, visit, context);
            for (size_t at = 0; dict_next(select->parts[i].branches, &at, &key, &item);)
                attr_visit_labels(item, visit, context);
        }
    } else if (value_has_type(value, T_DICT)) {
        for (size_t at = 0; dict_next(value, &at, &key, &item);) {
            attr_visit_labels(key, visit, context);
            attr_visit_labels(item, visit, context);
        }
    } else if (value_has_type(value, T_SEQUENCE)) {
        ValueSpan items = sequence_items(value);
        for (size_t i = 0; i < items.count && value_as_label(items.items[i], &label); i++)
            visit(context, label);
    }
}
