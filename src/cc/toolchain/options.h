/* The flags of options/flags/cc.def, as compiling and linking use them. */
#ifndef THYME_CC_TOOLCHAIN_OPTIONS_H
#define THYME_CC_TOOLCHAIN_OPTIONS_H

#include "action/file.h"
#include "analysis/config.h"
#include "base/regex.h"

/* --copt or --cxxopt, which for tools start with -g0. */
StrList cc_copts(Arena *arena, const Config *config, FlagId flag);

bool cc_strips_debug_info(const Config *config);

typedef struct {
    const RegexFilter *filter;
    StrList copts;
} PerFileCopt;

typedef VEC(PerFileCopt) PerFileCopts;

/* The result lies in arena_forever(). */
MUST_USE bool per_file_copts_parse(const Config *config, PerFileCopts *out, Diag *err);

/* Appends those that apply to the source. */
void per_file_copts_apply(Arena *arena, PerFileCopts all, const File *source, StrList *copts);

#endif
