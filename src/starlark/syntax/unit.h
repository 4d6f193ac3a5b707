/* One file on its way through the lexer, parser, resolver and compiler. The first fault ends all
 * four by a longjmp, which leaks nothing because they allocate only in arenas. */
#ifndef THYME_STARLARK_SYNTAX_UNIT_H
#define THYME_STARLARK_SYNTAX_UNIT_H

#include "starlark/values/object.h"

#include <setjmp.h>

/* Both count from 1, and the column counts bytes. */
typedef struct {
    uint32_t line, column;
} Pos;

typedef struct {
    const Source *source;
    Arena *scratch; /* for the tree, and all else that the program does not keep */
    Heap constants; /* in the source's arena */
    Diag *err;
    jmp_buf abandon;
} Unit;

static inline Loc unit_loc(const Unit *unit, Pos pos)
{
    return (Loc){unit->source->file, pos.line, pos.column};
}

/* Gives up, with the fault that `unit->err` describes. */
_Noreturn void unit_abandon(Unit *unit);

/* Gives up with a syntax error. `fix` may be NULL. */
_Noreturn void unit_fail(Unit *unit, Pos pos, const char *fix, const char *format, ...)
    PRINTF_LIKE(4);

/* The same for what another era would take. */
_Noreturn void unit_fail_in_era(Unit *unit, Pos pos, EraFeature era, const char *fix,
                                const char *format, ...) PRINTF_LIKE(5);

/* Gives up because there is more of something than `most`. */
_Noreturn void unit_fail_limit(Unit *unit, Pos pos, int most, const char *what);

#endif
