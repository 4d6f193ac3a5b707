/* What the checks of `doctor` share. A check is a function of an Exam, in a file of its own, and a
 * row of the table in doctor.c. What cannot be read or asked gives no finding. */
#ifndef THYME_TOOLS_DOCTOR_EXAM_H
#define THYME_TOOLS_DOCTOR_EXAM_H

#include "probe/cxx_symbol.h"
#include "probe/variables.h"
#include "tools/doctor/doctor.h"

#define CXX_ABI_MACRO "_GLIBCXX_USE_CXX11_ABI"

/* What the command of a C or C++ compile says. */
typedef struct {
    ActionId action;
    Str compiler; /* as the command names it */
    Str source;   /* from the execution root */
    bool is_cxx, is_msvc_style, is_for_gpu, is_for_tool;
    bool uses_libcxx;
    CxxAbi stated_abi; /* CXX_ABI_EITHER if it leaves the macro alone */
} Compile;

typedef VEC(const Compile *) Compiles;

typedef struct {
    Arena *arena; /* holds all that is below */
    const Layout *layout;
    const Options *options, *test_options;
    const Plan *plan;
    const Findings *analysis_faults; /* NULL unless analysis failed */
    Findings *findings;

    Variables variables; /* the environment, then --action_env and --repo_env */
    U32List actions;     /* those that the requested targets need; all of a partial plan */
    U32List files;       /* the same of files */

    /* Filled on demand. */
    IntMap compiles;
    StrMap sources, prebuilts, default_abis, library_dirs;
    struct ProjectFacts *project;
    struct CudaFacts *cuda;
} Exam;

Exam exam_begin(Arena *arena, const DoctorRequest *request, Findings *findings);
void exam_gather_actions(Exam *exam); /* fills `actions` and `files` */

bool exam_action_is(const Exam *exam, ActionId action, const char *mnemonic);
StrList exam_command(Arena *arena, const Exam *exam, ActionId action);
U32List exam_inputs(Arena *arena, const Exam *exam, ActionId action);

const Compile *exam_compile(Exam *exam, ActionId action); /* NULL for another kind of action */

/* The compiles whose objects a link takes, by themselves or in archives. */
Compiles exam_linked_compiles(Arena *arena, Exam *exam, ActionId link);

Str exam_owner_label(const Exam *exam, ActionId action);
Loc exam_owner_loc(const Exam *exam, ActionId action);

/* Where a path from the execution root lies. For a source that holds before any build. */
Str exam_disk_path(const Exam *exam, Str path);
Str exam_program(const Exam *exam, Str word); /* likewise, or by PATH for a bare name */
bool exam_is_generated(Str path);

/* The file that exists before the build and that this one is, or is a link to or a copy of. Empty
 * if the build makes it. */
Str exam_origin(const Exam *exam, FileId file);

/* A path for people: from the workspace, if it lies there. */
Str exam_shown(const Exam *exam, Str disk_path);

/* As @platforms spells them. Those of this machine if the plan does not say. */
Str exam_target_os(const Exam *exam);
Str exam_target_cpu(const Exam *exam);
bool exam_is_cross(const Exam *exam);

/* The last use of one of the flags, which FLAG_COUNT ends, whose value is `text`, or starts with it
 * if it ends in `=`. */
const OptionUse *exam_find_use(const Exam *exam, const FlagId *flags, Str text);

void doctor_rc_faults(Exam *exam);
void doctor_overridden_options(Exam *exam);
void doctor_repeated_configs(Exam *exam);
void doctor_era_bounds(Exam *exam);
void doctor_era_flags(Exam *exam);
void doctor_cuda_toolkit(Exam *exam);
void doctor_cuda_capabilities(Exam *exam);
void doctor_cuda_host_compiler(Exam *exam);
void doctor_cuda_libraries(Exam *exam);
void doctor_python_modules(Exam *exam);
void doctor_compiler_flags(Exam *exam);
void doctor_cpu_flags(Exam *exam);
void doctor_cxx_abi(Exam *exam);
void doctor_registrations(Exam *exam);
void doctor_extensions(Exam *exam);
void doctor_generated_code(Exam *exam);
void doctor_target_wheels(Exam *exam);

#endif
