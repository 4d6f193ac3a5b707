#include "starlark/values/text.h"

typedef struct {
    String string;
    Sym sym;
} SymString;

/* Its bytes may be shared with shorter strings, of which it is an extension. */
typedef struct {
    String string;
    size_t capacity;
} GrowableString;

Value string_alloc(Heap *heap, size_t len, char **bytes)
{
    assert(len < UINT32_MAX - sizeof(String));
    String *s = heap_new_raw(heap, &string_type, sizeof *s + len + 1);
    s->ptr = *bytes = (char *)(s + 1);
    s->len = (uint32_t)len;
    s->hash = 0;
    (*bytes)[len] = '\0';
    return value_object(s);
}

Value string_new(Heap *heap, Str s)
{
    char *bytes;
    Value string = string_alloc(heap, s.len, &bytes);
    if (s.len)
        memcpy(bytes, s.ptr, s.len);
    return string;
}

Value string_part(Heap *heap, Value string, Str part)
{
    return part.len == string_text(string).len ? string : string_new(heap, part);
}

bool value_is_string(Value v)
{
    return value_as(v, &string_type);
}

Str string_str(Value string)
{
    assert(value_is_string(string));
    return string_text(string);
}

/* Stores `fresh` unless another thread came first, and returns what is stored. */
static void *publish(void **place, void *fresh)
{
    void *stored = NULL;
    bool won = __atomic_compare_exchange_n(place, &stored, fresh, false, __ATOMIC_ACQ_REL,
                                           __ATOMIC_ACQUIRE);
    return won ? fresh : stored;
}

/* A table with a level for each part of the id, so that it is small and needs no lock. */
static void **sym_string_place(Sym sym)
{
    enum { PAGE_BITS = 10, PAGE_SIZE = 1 << PAGE_BITS };
    static void *root[1 << (32 - 2 * PAGE_BITS)];
    void **place = &root[sym.id >> 2 * PAGE_BITS];
    for (int shift = PAGE_BITS; shift >= 0; shift -= PAGE_BITS) {
        void **page = __atomic_load_n(place, __ATOMIC_ACQUIRE);
        if (!page)
            page = publish(place, ARENA_ARRAY(arena_forever(), void *, PAGE_SIZE));
        place = &page[sym.id >> shift & (PAGE_SIZE - 1)];
    }
    return place;
}

Value string_of_sym(Sym sym)
{
    void **place = sym_string_place(sym);
    SymString *s = __atomic_load_n(place, __ATOMIC_ACQUIRE);
    if (s)
        return value_object(s);
    Str text = sym_str(sym);
    s = heap_new_raw(heap_frozen(), &string_type, sizeof *s);
    s->string = (String){s->string.object, text.ptr, (uint32_t)text.len, sym_hash(sym)};
    s->string.object.flags |= OBJECT_SYM;
    s->sym = sym;
    return value_object(publish(place, s));
}

Sym string_sym(Value string)
{
    const Object *object = value_pointer(string);
    if (object->flags & OBJECT_SYM)
        return ((const SymString *)object)->sym;
    return sym_intern(string_text(string));
}

/* The result takes over the free space of `head`, or gets as much again as it needs. */
static Value extend(Heap *heap, String *head, Str tail)
{
    size_t len = head->len + tail.len;
    size_t capacity = head->object.flags & OBJECT_GROWABLE ? ((GrowableString *)head)->capacity : 0;
    char *bytes = (char *)head->ptr;
    if (len < capacity) {
        head->object.flags &= ~(uint32_t)OBJECT_GROWABLE;
    } else {
        capacity = 2 * len;
        bytes = memcpy(arena_alloc_raw(heap->arena, capacity), head->ptr, head->len);
    }
    memcpy(bytes + head->len, tail.ptr, tail.len);
    bytes[len] = '\0';
    GrowableString *s = heap_new_raw(heap, &string_type, sizeof *s);
    *s = (GrowableString){{s->string.object, bytes, (uint32_t)len, 0}, capacity};
    s->string.object.flags |= OBJECT_GROWABLE;
    return value_object(s);
}

bool string_concat(Eval *ev, Value a, Value b, bool will_grow, Value *result)
{
    enum { SHORT_STRING = 128, LONG_STRING = 1024 };
    Str head = string_text(a), tail = string_text(b);
    size_t len = head.len + tail.len;
    if (head.len == 0 || tail.len == 0) {
        *result = head.len ? a : b;
        return true;
    }
    if (len >= SHORT_STRING && !eval_allow_string(ev, len))
        return false;
    /* `s = s + x` in a loop must not be quadratic either. */
    if (head.len >= (will_grow ? SHORT_STRING : LONG_STRING)) {
        *result = extend(eval_heap(ev), value_pointer(a), tail);
        return true;
    }
    char *bytes;
    *result = string_alloc(eval_heap(ev), len, &bytes);
    memcpy(bytes, head.ptr, head.len);
    memcpy(bytes + head.len, tail.ptr, tail.len);
    return true;
}

TextBuilder text_begin(void)
{
    ArenaMark mark = scratch_begin(NULL);
    return (TextBuilder){mark, {.arena = mark.arena}};
}

bool text_end(Eval *ev, TextBuilder *text, bool ok, Value *result)
{
    ok = ok && eval_allow_string(ev, text->buf.len);
    if (ok)
        *result = string_new(eval_heap(ev), (Str){text->buf.ptr, text->buf.len});
    arena_release(text->mark);
    return ok;
}

static void string_repr(Value self, Buf *out)
{
    Str s = string_text(self);
    buf_add_char(out, '"');
    for (size_t i = 0; i < s.len; i++) {
        char c = s.ptr[i];
        if (c == '"' || c == '\\')
            buf_add_bytes(out, (char[]){'\\', c}, 2);
        else if (c == '\n' || c == '\r' || c == '\t')
            buf_add(out, c == '\n' ? STR("\\n") : c == '\r' ? STR("\\r") : STR("\\t"));
        else if ((uint8_t)c < ' ')
            buf_format(out, "\\x%02x", c);
        else
            buf_add_char(out, c);
    }
    buf_add_char(out, '"');
}

static void string_write(Value self, Buf *out)
{
    buf_add(out, string_text(self));
}

static bool string_truth(Value self)
{
    return string_text(self).len > 0;
}

static int string_compare(Value self, Value other)
{
    return str_compare(string_text(self), string_text(other));
}

static bool string_contains(Eval *ev, Value self, Value item, bool *result)
{
    if (!value_is_string(item))
        return eval_fail(ev, "only a string can be 'in' a string, not %s", value_type_name(item));
    *result = str_find(string_text(self), string_text(item)) != STR_NPOS;
    return true;
}

const Type string_type = {
    .name = "string",
    .methods = string_methods,
    .repr = string_repr,
    .str = string_write,
    .truth = string_truth,
    .hash = string_hash,
    .equal = string_equal,
    .compare = string_compare,
    .contains = string_contains,
    .mask = T_STRING,
};
