/* The variables that a toolchain's flags refer to. They borrow everything, and last for the making
 * of one action. */
#ifndef THYME_CC_TOOLCHAIN_VARIABLES_H
#define THYME_CC_TOOLCHAIN_VARIABLES_H

#include "action/file.h"
#include "starlark/depset.h"

typedef enum { VAR_STRING, VAR_BOOL, VAR_FILE, VAR_SEQUENCE, VAR_STRUCT } VarKind;

typedef struct {
    VarKind kind;
    union {
        Str string;
        bool truth;
        const File *file;
        const struct Sequence *sequence;
        const struct Variables *fields;
    };
} Var;

typedef VEC(Var) VarList;

/* How the items of a depset become those of a sequence. Static. */
typedef struct {
    /* It must depend on nothing but the item and the mode. */
    void (*project)(Value item, uint32_t mode, Arena *arena, VarList *out);

    /* Adds one item of each shape that `project` can give. */
    void (*samples)(Arena *arena, VarList *out);
} Projection;

extern const Projection plain_projection; /* for a depset of strings or of files */
void plain_samples(Arena *arena, VarList *out);

/* `head`, then the projection of `set`, then `tail`. Keeping the set apart lets a command refer to
 * it without flattening it. */
typedef struct Sequence {
    VarList head;
    Value set;
    const Projection *projection;
    uint32_t mode;
    VarList tail;
} Sequence;

typedef struct {
    Str name;
    Var value;
} Binding;

/* Start with `{.arena = arena}`. A later binding hides an earlier one, and the parent's. */
typedef struct Variables {
    Arena *arena;
    const struct Variables *parent;
    VEC(Binding) bindings;
} Variables;

static inline Var var_string(Str string)
{
    return (Var){.kind = VAR_STRING, .string = string};
}

static inline Var var_bool(bool truth)
{
    return (Var){.kind = VAR_BOOL, .truth = truth};
}

static inline Var var_file(const File *file)
{
    return (Var){.kind = VAR_FILE, .file = file};
}

Var var_sequence(Arena *arena, Sequence sequence);
Var var_strings(Arena *arena, StrList strings);
Var var_set(Arena *arena, Value depset);
VarList var_list(Arena *arena, StrList strings);

void variables_set(Variables *variables, const char *name, Var value);

/* Binds each entry of a dict, which may be unset. Its values are strings, bools, or lists or
 * depsets of strings or files. The error has no place. */
MUST_USE bool variables_set_all(Variables *variables, Value dict, Diag *err);

/* "a.b" is a variable of that name, or else a field of `a`. NULL if there is neither. */
const Var *variables_find(const Variables *variables, Str name);

VarList sequence_flatten(Arena *arena, const Sequence *sequence);

#endif
