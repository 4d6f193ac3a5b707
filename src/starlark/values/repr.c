#include "starlark/values/repr.h"

#include "starlark/values/text.h"

typedef struct OpenValue {
    Value value;
    const struct OpenValue *outer;
    uint32_t depth;
} OpenValue;

/* Per thread, since a repr may pass through a host's hook, which has no place for it. */
static _Thread_local struct {
    const OpenValue *open; /* the containers that are being written, innermost first */
    bool too_deep, too_long;
} writing;

bool repr_is_cut(void)
{
    return writing.too_deep || writing.too_long;
}

static bool is_open(Value v)
{
    for (const OpenValue *open = writing.open; open; open = open->outer) {
        if (value_same(open->value, v))
            return true;
    }
    return false;
}

static void write_container(Value v, const Type *type, Buf *out)
{
    OpenValue open = {v, writing.open, writing.open ? writing.open->depth + 1 : 1};
    writing.too_deep |= open.depth > LIMIT_VALUE_NESTING;
    if (repr_is_cut() || (type->unhashable && is_open(v))) {
        buf_add(out, STR("..."));
        return;
    }
    writing.open = &open;
    type->repr(v, out);
    writing.open = open.outer;
}

void value_repr(Value v, Buf *out)
{
    if (!writing.open)
        writing.too_deep = writing.too_long = false;
    const Type *type = value_type(v);
    if (!type->repr)
        buf_format(out, "<%s>", type->name);
    else if (type->visit)
        write_container(v, type, out);
    else
        type->repr(v, out);
    writing.too_long |= out->len > LIMIT_STRING_BYTES;
}

void value_str(Value v, Buf *out)
{
    const Type *type = value_type(v);
    if (type->str)
        type->str(v, out);
    else
        value_repr(v, out);
}

void repr_items(ValueSpan items, Buf *out)
{
    for (size_t i = 0; i < items.count && !repr_is_cut(); i++) {
        if (i > 0)
            buf_add(out, STR(", "));
        value_repr(items.items[i], out);
    }
}

static bool write_checked(Eval *ev, void (*write)(Value, Buf *), Value v, Buf *out)
{
    writing.too_deep = false;
    write(v, out);
    return writing.too_deep ? eval_fail_nesting(ev) : eval_allow_string(ev, out->len);
}

bool eval_repr(Eval *ev, Value v, Buf *out)
{
    return write_checked(ev, value_repr, v, out);
}

bool eval_str(Eval *ev, Value v, Buf *out)
{
    return write_checked(ev, value_str, v, out);
}

const char *eval_brief(Eval *ev, Value v)
{
    enum { BRIEF_BYTES = 200 };
    Buf text = {.arena = heap_arena(eval_heap(ev))};
    value_repr(v, &text);
    if (text.len > BRIEF_BYTES) {
        text.len = BRIEF_BYTES;
        buf_add(&text, STR("..."));
    }
    return buf_str(&text).ptr;
}
