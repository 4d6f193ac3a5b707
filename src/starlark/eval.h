/* Compiling and running Starlark. An Eval is one evaluation on one thread: a file, or a call from
 * C. Evals may nest on a thread. A failed call leaves its Diag, with place and call stack, in
 * eval_diag. */
#ifndef THYME_STARLARK_EVAL_H
#define THYME_STARLARK_EVAL_H

#include "starlark/value.h"

/* Names that a kind of file sees besides the language's own (`len`, `depset`, `json`, ...).
 * Filled with frozen values before its first use, then only read. */
typedef struct Scope Scope;

Scope *scope_new(void);
void scope_define(Scope *scope, Str name, Value value); /* replaces an earlier one */

/* For a name that exists only with a row of the era table. Without it, evaluating the name is an
 * error that explains the row. A file that merely mentions the name still loads. */
void scope_define_in_era(Scope *scope, Str name, Value value, EraFeature era);

void scope_define_builtins(Scope *scope, const Builtin *builtins);
Value scope_get(const Scope *scope, Str name); /* VALUE_UNSET if absent */
Value struct_builtin(void);                    /* `struct`, which not every kind of file has */

typedef struct {
    const char *file_kind;      /* for messages: "BUILD files" */
    bool forbid_def;            /* also lambda */
    bool forbid_top_level_flow; /* `if` and `for` statements outside a function */
    bool is_build;              /* the era's rows for BUILD files apply */
    bool forbid_load;
    bool allow_rebinding; /* of globals and of loaded names */
    bool allow_late_load; /* after other statements */
} Dialect;

typedef struct Program Program; /* compiled code */
typedef struct Module Module;   /* the frozen globals of a program that has run */

typedef struct {
    Str module; /* as written */
    Loc loc;
} LoadRef;

typedef struct {
    Sym file; /* for places */
    Str text; /* may have a byte order mark and CRLF; not needed after the call */
    const Dialect *dialect;
    const Scope *scope;

    /* If set, gets the value of each predeclared name that the file uses, and may replace it. So
     * a host can put off making a value until some file needs it. */
    bool (*realize)(void *context, Value *value, Diag *err);
    void *context;

    /* Code that defines functions must lie in arena_forever(). */
    Arena *arena;

    /* Compiles only part of the file, as WORKSPACE needs: a new chunk starts at each `load` that
     * follows another statement. `chunk` counts from 1; 0 is the whole file. The program sees the
     * globals and loaded names of `previous`, the module of the chunk before. */
    uint32_t chunk;
    const Module *previous;
} Source;

Program *program_compile(const Source *source, Diag *err);
size_t program_load_count(const Program *program);
LoadRef program_load(const Program *program, size_t index);
bool program_is_last_chunk(const Program *program);

/* What the host keeps for an evaluation. `kind` tells builtins where they were called from; it is
 * the address of any constant that the host chooses. */
typedef struct {
    const void *kind;
    void *data;
} EvalHost;

Eval *eval_begin(EvalHost host);
void eval_end(Eval *ev); /* frees its heap */

/* Nothing is freed before eval_end, so this bounds all that the evaluation ever allocates. */
void eval_set_memory_limit(Eval *ev, size_t bytes);

Heap *eval_heap(Eval *ev);
Diag *eval_diag(Eval *ev);
void *eval_host(const Eval *ev, const void *kind); /* its data, or NULL if of another kind */
void *eval_host_data(const Eval *ev);              /* whatever its kind */

/* Runs a file's top level. `loads` has the module for each program_load. `module_host` comes back
 * from eval_caller_module and function_info. If `out` is not NULL the globals are frozen into a
 * Module, after which the Eval can only freeze more values and end. Otherwise the file's
 * functions can be called only until eval_end. */
MUST_USE bool eval_program(Eval *ev, const Program *program, const Module *const *loads,
                           void *module_host, const Module **out);

Value module_get(const Module *module, Str name); /* VALUE_UNSET if it has no such global */
bool module_next(const Module *module, size_t *at, Sym *name, Value *value);

MUST_USE bool eval_call(Eval *ev, Value function, const CallArgs *args, Value *result);
MUST_USE bool eval_call_with(Eval *ev, Value function, const Value *positional, size_t count,
                             Value *result);

/* Leaves `result` unset if there is no such attribute. */
MUST_USE bool eval_get_attr(Eval *ev, Value object, Sym name, Value *result);

/* The items of anything that `for` takes, copied if need be. */
MUST_USE bool eval_items(Eval *ev, Value iterable, ValueSpan *items);

/* Checks a call against parameters, for a Type's `call` hook. `out` has room for each. */
MUST_USE bool eval_bind(Eval *ev, const char *function, const Param *params, const CallArgs *args,
                        Value *out);

/* The strings of a sequence, or none for None and VALUE_UNSET. They borrow from the values, and
 * the list lies in the Eval's heap. `what` names the argument in the error. */
MUST_USE bool eval_strings(Eval *ev, Value sequence, const char *what, StrList *out);

/* Describes a fault in the running call and returns false. A builtin may instead fill eval_diag
 * itself. Either way the VM adds the call stack, and the place if there is none. */
bool eval_fail(Eval *ev, const char *format, ...) PRINTF_LIKE(2);

typedef struct {
    Sym function;
    Loc loc; /* of the call that it is making: its opening parenthesis, as in Bazel */
    void *module_host;
} Frame;

/* The Starlark frames, outermost first. */
size_t eval_depth(const Eval *ev);
Frame eval_frame(const Eval *ev, size_t index);
void *eval_caller_module(const Eval *ev); /* the innermost frame's module_host, or NULL */

/* The present value of a frame's named parameter, or VALUE_UNSET if it has none of that name. */
Value eval_frame_parameter(const Eval *ev, size_t index, Sym name);

/* Where the running call's keyword argument is written, or else the call's own place. For errors
 * only: it may be slow. */
Loc eval_argument_loc(const Eval *ev, Sym name);

#endif
