/* Starlark values, and how a host adds types of its own.
 *
 * Each evaluation allocates in its own Heap. At its end, heap_freeze copies what is still wanted
 * to the frozen heap, and the Heap is reset. Frozen values never change and are never freed, so
 * any thread reads them without locks. No hash depends on an address. */
#ifndef THYME_STARLARK_VALUE_H
#define THYME_STARLARK_VALUE_H

#include "era/era.h"

typedef struct Eval Eval;
typedef struct Heap Heap;
typedef struct Type Type;

/* One tagged word. Its low bits tell which: xx1 a 63-bit integer, 010 a constant, 100 a handle,
 * 000 a pointer to an Object. */
typedef struct {
    uint64_t bits;
} Value;

typedef VEC(Value) ValueList;

/* Borrowed from a list or tuple, until that changes. */
typedef struct {
    const Value *items;
    size_t count;
} ValueSpan;

/* The zero Value is no value at all, such as an argument that was left out. */
#define VALUE_UNSET ((Value){0})
#define VALUE_NONE ((Value){0x02})
#define VALUE_FALSE ((Value){0x0a})
#define VALUE_TRUE ((Value){0x12})

/* The first member of everything that a Value points to. */
typedef struct {
    const Type *type;
    uint32_t size; /* in bytes, with this header */
    uint32_t flags;
} Object;

enum { OBJECT_FROZEN = 1 };

/* The header of an object with static storage. */
#define OBJECT_STATIC(type)      \
    {                            \
        (type), 0, OBJECT_FROZEN \
    }

static inline bool value_is_set(Value v)
{
    return v.bits != 0;
}

static inline bool value_same(Value a, Value b)
{
    return a.bits == b.bits;
}

static inline bool value_is_none(Value v)
{
    return value_same(v, VALUE_NONE);
}

/* Set, and not None. */
static inline bool value_is_given(Value v)
{
    return value_is_set(v) && !value_is_none(v);
}

static inline Value value_bool(bool b)
{
    return b ? VALUE_TRUE : VALUE_FALSE;
}

static inline Value value_object(const void *object)
{
    return (Value){(uintptr_t)object};
}

/* NULL for a value that is no pointer. */
static inline Object *value_to_object(Value v)
{
    return v.bits & 7 ? NULL : (Object *)(uintptr_t)v.bits;
}

/* ---- The era ---- */

/* A process runs Starlark in one era, which is set before the first evaluation. Until then it is
 * Bazel 7. The host's functions ask here too. */
void starlark_set_era(const Era *era);
bool starlark_era_has(EraFeature feature);
bool starlark_era_explain(EraFeature feature, Diag *err); /* era_explain */

/* ---- Heaps ---- */

/* The calling thread's part of the frozen heap. An object made here is frozen from birth and may
 * refer only to frozen values. Its maker may fill it in, with list_append and dict_set too,
 * before showing it to Starlark or to another thread. */
Heap *heap_frozen(void);

/* Memory that lives as long as the heap's values, but is not copied with them. */
Arena *heap_arena(Heap *heap);

/* A zeroed object of `size` bytes with its header filled in. */
void *heap_new(Heap *heap, const Type *type, size_t size);

/* Returns the frozen copy of `root`. Sharing and cycles survive, also across several calls.
 * What it copies is spoiled, so call it only when the evaluation has ended. */
Value heap_freeze(Value root);

/* A frozen copy of `root` as it is now. The original stays usable. */
Value heap_snapshot(Value root);

static inline bool value_is_frozen(Value v)
{
    const Object *object = value_to_object(v);
    return !object || object->flags & OBJECT_FROZEN;
}

/* ---- Types ---- */

typedef struct {
    const Value *positional;
    size_t positional_count;
    const Sym *names; /* of the keyword arguments, in the order written */
    const Value *named;
    size_t named_count;
} CallArgs;

/* Sets of types that a parameter takes. Zero takes any. */
enum {
    T_NONE = 1 << 0,
    T_BOOL = 1 << 1,
    T_INT = 1 << 2,
    T_FLOAT = 1 << 3,
    T_STRING = 1 << 4,
    T_LIST = 1 << 5,
    T_TUPLE = 1 << 6,
    T_DICT = 1 << 7,
    T_DEPSET = 1 << 8,
    T_CALLABLE = 1 << 9,
    T_RANGE = 1 << 10,
    T_SEQUENCE = T_LIST | T_TUPLE,
};

enum {
    P_REQUIRED = 1 << 0,
    P_POSITIONAL = 1 << 1, /* cannot be given by name */
    P_NAMED = 1 << 2,      /* can be given only by name */
    P_REST = 1 << 3,       /* *args, as a tuple */
    P_KEYWORDS = 1 << 4,   /* **kwargs, as a dict */
};

typedef struct {
    const char *name;
    uint32_t types, flags;
    const Type *also; /* a host type that is taken besides `types`, or alone if those are zero */
    EraFeature era;   /* without which it is not taken */
} Param;

/* A function or method written in C. One binder checks every call against `params`, and passes
 * one value for each, VALUE_UNSET where the caller gave none. */
typedef struct {
    const char *name;
    bool (*call)(Eval *ev, Value self, const Value *args, Value *result);
    const Param *params; /* ended by a row with no name; NULL for none */
    EraFeature era;      /* without which it does not exist */
} Builtin;

/* An attribute that is computed when it is read. */
typedef struct {
    const char *name;
    bool (*get)(Eval *ev, Value self, Value *result);
    EraFeature era; /* without which it does not exist */
} Field;

typedef struct Visitor {
    void (*visit)(struct Visitor *visitor, Value *slot);
} Visitor;

typedef enum {
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_FLOOR_DIV,
    OP_MOD,
    OP_OR,
    OP_AND,
    OP_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT
} BinaryOp;

/* A Type and its tables last as long as the process. Every member but `name` may be left out.
 * A hook that takes an Eval and returns false has called eval_fail. */
struct Type {
    const char *name;
    const Field *fields;    /* ended by a row with no name */
    const Builtin *methods; /* likewise */

    /* What makes instances, where the host cares: the provider of a built-in provider's type. */
    const void *constructor;

    /* Shows the visitor each Value in the object. Freezing copies an object's bytes and then
     * visits the copy, so all else that it points to must be static or frozen already. */
    void (*visit)(void *self, Visitor *visitor);

    void (*repr)(Value self, Buf *out);      /* default: <name> */
    void (*str)(Value self, Buf *out);       /* default: repr */
    void (*display)(Value self, Buf *out);   /* for print() and fail(); default: str */
    bool (*truth)(Value self);               /* default: true */
    uint32_t (*hash)(Value self);            /* default: one hash for the whole type */
    bool (*equal)(Value self, Value other);  /* of the same type; default: identity */
    int (*compare)(Value self, Value other); /* of the same type; default: no order */
    bool unhashable;

    /* Attributes that differ from one object to the next, tried after `fields` and `methods`.
     * get_attr leaves `result` unset if there is none of that name. */
    bool (*get_attr)(Eval *ev, Value self, Sym name, Value *result);
    void (*attr_names)(Value self, Arena *arena, StrList *names);

    /* For errors: the row of the era table with which get_attr would know the name, if any. */
    EraFeature (*attr_era)(Value self, Sym name);

    /* As the value of a predeclared name, the object stands for its own attribute of that name,
     * which is read each time that the name is evaluated. */
    bool is_variable;

    bool (*index)(Eval *ev, Value self, Value key, Value *result);
    bool (*contains)(Eval *ev, Value self, Value item, bool *result);
    bool (*iterate)(Eval *ev, Value self, Value *list);  /* also gives len() */
    bool (*as_pairs)(Eval *ev, Value self, Value *list); /* for dict() and update() */
    bool (*call)(Eval *ev, Value self, const CallArgs *args, Value *result);

    /* Either operand has this type. Leaves `result` unset if the operation does not apply. */
    bool (*binary)(Eval *ev, BinaryOp op, Value left, Value right, Value *result);

    /* Called when a file's top level first binds the value to a global. */
    bool (*bind_global)(Eval *ev, Value self, Sym name);

    uint32_t mask; /* the T_ bit of one of the language's own types; a host leaves it out */
};

const Type *value_immediate_type(Value v); /* of a value that is no pointer */

static inline const Type *value_type(Value v)
{
    const Object *object = value_to_object(v);
    return object ? object->type : value_immediate_type(v);
}

const char *value_type_name(Value v);
bool value_has_type(Value v, uint32_t types); /* T_STRING and the like */

/* The object behind `v` if it has that type, else NULL. */
static inline void *value_as(Value v, const Type *type)
{
    Object *object = value_to_object(v);
    return object && object->type == type ? object : NULL;
}

/* A host value that is just a number and needs no memory, such as a label. One type per process
 * may be kept this way. */
void value_set_handle_type(const Type *type);
Value value_handle(uint32_t id);
bool value_as_handle(Value v, uint32_t *id);

/* ---- Any value ---- */

/* Past the limit of nesting, values are unequal and are written as "...". */
bool value_truth(Value v);
bool value_equal(Value a, Value b);
bool value_hash(Value v, uint32_t *hash); /* false if it is unhashable */
void value_repr(Value v, Buf *out);
void value_str(Value v, Buf *out);

/* ---- Scalars ---- */

Value value_int(int32_t n);
Value value_int64(Heap *heap, int64_t n);
bool value_as_int(Value v, int64_t *n);           /* false if it is no int, or does not fit */
bool int_of_text(Heap *heap, Str text, Value *n); /* decimal, or with a prefix such as 0x */

Value string_new(Heap *heap, Str s); /* copies */
Value string_of_sym(Sym sym);        /* frozen; the same value on every call */
bool value_is_string(Value v);
Str string_str(Value string); /* need not end in NUL */

/* ---- Collections ---- */

Value list_new(Heap *heap, const Value *items, size_t count);
void list_append(Heap *heap, Value list, Value item);
Value tuple_new(Heap *heap, const Value *items, size_t count);
Value list_of_strings(Heap *heap, StrList strings);
Value list_empty(void); /* frozen */

/* The items of a list or tuple. None and VALUE_UNSET have none. */
ValueSpan sequence_items(Value sequence);

/* Dicts keep the order of insertion. Keys passed here must be hashable. */
Value dict_new(Heap *heap);
Value dict_empty(void); /* frozen */
void dict_set(Heap *heap, Value dict, Value key, Value value);
Value dict_get(Value dict, Value key); /* VALUE_UNSET if absent */
Value dict_get_str(Value dict, Str key);
size_t dict_count(Value dict);

/* `for (size_t at = 0; dict_next(dict, &at, &key, &value);)`. None and VALUE_UNSET are empty. */
bool dict_next(Value dict, size_t *at, Value *key, Value *value);

/* Structs hold fields sorted by name. `constructor` is VALUE_UNSET for a plain struct(); a host
 * passes its provider, and structs are equal only if their constructors are. */
Value struct_new(Heap *heap, Value constructor, const Sym *names, const Value *values,
                 size_t count);
bool value_is_struct(Value v);
Value struct_constructor(Value s);
Value struct_get(Value s, Sym name); /* VALUE_UNSET if absent */
bool struct_next(Value s, size_t *at, Sym *name, Value *value);

/* ---- Functions ---- */

/* `self` is what the builtin receives; it may be VALUE_UNSET. */
Value builtin_new(Heap *heap, const Builtin *builtin, Value self);

/* The one frozen object of a type with no data: a namespace such as `attr` or `native`. */
Value namespace_new(const Type *type);

typedef struct {
    Sym name;
    Loc loc;
    const Sym *params; /* the named ones, without *args and **kwargs */
    size_t param_count;
    bool has_rest, has_keywords;
    bool is_top_level; /* so it captures nothing */
    void *module_host; /* of the file that defines it */
} FunctionInfo;

/* False if `v` is not a function written in Starlark. */
bool function_info(Value v, FunctionInfo *out);

#endif
