/* What the files of this folder share. */
#ifndef THYME_TOOLS_WHEEL_STATE_H
#define THYME_TOOLS_WHEEL_STATE_H

#include "probe/binary.h"
#include "probe/python.h"
#include "tools/wheel/patterns.h"
#include "tools/wheel/wheel.h"

typedef struct {
    Str path;       /* in the wheel */
    Str name;       /* as users know it: "pkg/a.py" from the workspace, or "@repo/a.py" */
    Str source;     /* absolute */
    FileId file;    /* none if --include found it */
    bool is_source; /* not generated */

    /* Set by libraries_connect. */
    bool is_executable, is_extension;
    const Binary *binary; /* of a program or shared library; otherwise NULL */
    Str run_path;         /* replaces the binary's own, unless it is empty */
} Member;

typedef VEC(Member *) Members;

typedef struct {
    Str from, to;
} Rename;

/* A library that a member needs, and that is neither in the wheel nor on every system. */
typedef struct {
    Str library;
    const Member *needed_by;
} OutsideNeed;

struct Wheel {
    Arena *arena;
    WheelProject project;
    const Layout *layout;
    const Options *options;
    Findings *findings;
    Str folder;
    PathPatterns includes, excludes;
    VEC(Rename) renames;

    /* Set by wheel_check_plan. */
    const Plan *plan;
    Str exec_root;
    PythonFacts python; /* its os and cpu are the target's */
    Str platform_tag;   /* the one asked for, or empty */
    Str repair_program;
    StrList
        library_dirs; /* of this machine, where --repair is to look; libraries_connect adds more */

    /* Set by stage_files. */
    Members members;
    StrMap by_path;  /* to Member */
    U32List offered; /* every file of the targets, staged or not */
    StrList unstaged;

    /* Set by libraries_connect. */
    VEC(OutsideNeed) outside_needs;
    StrList left_out; /* needed libraries that --exclude names */
};

/* stage.c: decides which files go in, and under which paths. */
MUST_USE bool stage_read_flags(Wheel *wheel, Diag *err);
MUST_USE bool stage_files(Wheel *wheel, Diag *err);
/* A member with no path yet. */
Member *stage_describe(const Wheel *wheel, FileId file);
/* Two members may have one path only if they are one file. */
MUST_USE bool stage_add(Wheel *wheel, Member *member, Diag *err);
/* The file that a generated link stands for, or `file` itself. */
FileId stage_origin(const Plan *plan, FileId file);

/* libraries.c: reads the binaries, adds the libraries that they need, and makes them find those.
 * `scratch` is a folder for changed copies. */
MUST_USE bool libraries_connect(Wheel *wheel, Str scratch, Diag *err);

/* target.c: sets `python` and `platform_tag`, and refuses them if the build cannot meet them. */
MUST_USE bool target_choose(Wheel *wheel, Diag *err);

/* portability.c: checks of the plan's commands. */
void portability_check_flags(Wheel *wheel);
void portability_find_library_dirs(Wheel *wheel);
MUST_USE bool portability_check_glibc(Wheel *wheel, Diag *err);

/* tags.c: "cp311-cp311-manylinux_2_34_x86_64". */
Str tags_choose(Wheel *wheel);

#endif
