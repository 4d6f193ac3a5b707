/* The plan: the action graph of one request as flat tables, read straight from a mapped file.
 * The front half writes it (plan/writer.h); everything that runs or explains actions reads it.
 *
 * Ids index the tables. Row 0 of each is a blank, so id 0 is "none": the empty string, the empty
 * set, no file, no action. Sets stay shared graphs and a command stays a recipe, since flat ones
 * would grow with the square of the dependency depth. Any thread may read a plan. */
#ifndef THYME_PLAN_PLAN_H
#define THYME_PLAN_PLAN_H

#include "base/diag.h"
#include "base/digest.h"

typedef uint32_t StrId, WordsId, FileId, LinkId, SetId, ActionId, TargetId;

typedef struct {
    uint32_t first, count;
} Span;

typedef enum {
    FILE_SOURCE,   /* a file or folder of the workspace, or of a repository under external/ */
    FILE_HOST,     /* by absolute path: a tool or library of the machine, never staged */
    FILE_OUTPUT,   /* a generated file, or a link that stands for one */
    FILE_TREE,     /* a generated folder */
    FILE_SYMLINK,  /* a generated link whose text is its content; it may dangle */
    FILE_RUNFILES, /* NAME.runfiles, the output of an ACTION_RUNFILES */
} FileKind;

typedef struct {
    StrId path;        /* from the execution root */
    ActionId producer; /* none for a source or host file */
    uint16_t root_len; /* of "bazel-out/k8-opt/bin/" in front of the path */
    uint16_t kind;     /* FileKind */
} PlanFile;

/* A file under a name of its own in a runfiles tree. */
typedef struct {
    StrId path;
    FileId file;
} PlanLink;

/* The first four are walked as starlark/depset.h says, and yield each item once. */
typedef enum {
    SET_DEFAULT,
    SET_POSTORDER,
    SET_PREORDER,
    SET_TOPOLOGICAL,
    SET_LIST, /* has no children and no parent, and keeps repeats */
} SetOrder;

/* What a set's items index. A group of words is one item that may fill several arguments. */
typedef enum { ITEMS_FILES, ITEMS_WORDS, ITEMS_LINKS } SetItems;

/* A set's children have lower ids than it has. */
typedef struct {
    uint32_t first; /* in `ids`: the items, then the children */
    uint32_t item_count, child_count;
    uint16_t order, items; /* SetOrder, SetItems */
} PlanSet;

typedef enum {
    ARG_STRING, /* operand: StrId */
    ARG_FILE,   /* operand: FileId */
    ARG_EACH,   /* operand: SetId of files or words; one argument for each path or word */
    ARG_JOINED, /* likewise, but one argument for all */

    /* The `operand` args after this one go in a file named `name` from the execution root, if
     * ARG_ALWAYS is set or the command is otherwise too long. `format` applied to that name then
     * takes their place. */
    ARG_PARAM_FILE,

    ARG_FAILURE, /* operand: StrId of the error to give if the action runs */
} ArgOp;

enum {
    ARG_UNIQUIFY = 1 << 0,
    ARG_KEEP_IF_EMPTY = 1 << 1,
    ARG_EXPAND_TREES = 1 << 2,
    ARG_ALWAYS = 1 << 3,

    /* An empty string is a valid `name`, `before` or `after`, so these say which are there. */
    ARG_HAS_NAME = 1 << 4,
    ARG_HAS_BEFORE = 1 << 5,
    ARG_HAS_AFTER = 1 << 6,
};

typedef enum {
    PARAMS_SHELL,         /* one a line, quoted for a shell */
    PARAMS_LINES,         /* one a line, as it is */
    PARAMS_FLAG_PER_LINE, /* "--flag=value" lines; other arguments stay on the command line */
    PARAMS_GCC,           /* one a line, with backslashes as GCC's @file wants */
    PARAMS_WINDOWS,       /* one a line, quoted as in a command line of Windows */
} ParamStyle;

/* In a format, "%s" is the value and "%%" a percent sign. No format leaves the value as it is. */
typedef struct {
    uint8_t op, flags, style; /* ArgOp, ARG_ flags, ParamStyle */
    uint8_t reserved;
    uint32_t operand;
    StrId format; /* of the value, or of each */
    StrId name;   /* an argument before all */
    StrId before; /* EACH: an argument before each. JOINED: the separator. */
    StrId after;  /* EACH: an argument after all. JOINED: the format of the whole. */
} PlanArg;

typedef enum {
    ACTION_SPAWN,    /* runs `args` */
    ACTION_WRITE,    /* writes its one argument; or, under an ARG_PARAM_FILE, all in that style */
    ACTION_TEMPLATE, /* writes its one input with `args` as pairs: from, to, from, to... */
    ACTION_SYMLINK,  /* links its output to its one input, or if it has an argument, to that text */
    ACTION_RUNFILES, /* lays out `inputs` by their short paths, then `links` and `root_links` */
    ACTION_FAIL,     /* fails with its one argument */
    ACTION_DEF_FILE, /* lists the symbols of its inputs as the exports of the DLL that it names */
} ActionKind;

enum {
    ACTION_EXECUTABLE = 1 << 0, /* WRITE, TEMPLATE: of the output. SYMLINK: demanded of the input */
    ACTION_INIT_PY = 1 << 1,    /* RUNFILES: an empty __init__.py above each Python file */
    ACTION_FOR_TOOL = 1 << 2,   /* in an exec configuration */
    ACTION_SHOWS_INCLUDES = 1 << 3, /* SPAWN: it prints its headers, in place of a `depfile` */
    ACTION_MAY_LACK_GCNO = 1 << 4,  /* SPAWN: a .gcno output that it does not write is empty */
};

typedef struct {
    uint16_t kind, flags; /* ActionKind, ACTION_ flags */
    StrId mnemonic;
    StrId message; /* for progress; may hold %{label}, %{input} and %{output} */
    TargetId owner;
    SetId inputs;      /* files; a FILE_RUNFILES among them brings its whole tree */
    SetId prunable;    /* headers: staged, but they count only if `depfile` names them */
    SetId outputs;     /* a list of files, with `depfile` */
    FileId depfile;    /* in Make's syntax; naming an undeclared file in it is an error */
    SetId system_dirs; /* words: folders whose files `depfile` may name undeclared */
    SetId env;         /* words: NAME=VALUE, or NAME alone to inherit it */
    SetId exec_info;   /* words: "local", "no-sandbox", "cpu:4"; KEY=VALUE if there is a value */
    SetId links;       /* RUNFILES: below the workspace's folder in the tree */
    SetId root_links;  /* RUNFILES: below the top of the tree */
    Span args;
} PlanAction;

static inline bool action_discovers_headers(const PlanAction *action)
{
    return action->depfile || action->flags & ACTION_SHOWS_INCLUDES;
}

enum {
    TARGET_REQUESTED = 1 << 0, /* matched by the patterns, and not filtered out */
    TARGET_TEST = 1 << 1,      /* of a test rule */
    TARGET_RUN_TEST = 1 << 2,  /* a test that the request is to run */
    TARGET_FAILED = 1 << 3,    /* loading or analysis failed, under --keep_going */
    TARGET_SKIPPED = 1 << 4,   /* incompatible with the target platform */
    TARGET_FLAKY = 1 << 5,
    TARGET_FOR_TOOL = 1 << 6,
};

/* What a requested target gives a Python package. Only a plan for a wheel has it. */
typedef struct {
    SetId runfiles, links, root_links; /* as in an ACTION_RUNFILES */
    SetId imports;                     /* words: PyInfo's folders, from the top of the runfiles */
} PlanPackage;

/* A configured rule or an aspect on one; or a requested file. */
typedef struct {
    StrId label, kind; /* "//a:b", "cc_library" */
    StrId config;      /* "k8-opt", the name of its folder in bazel-out */
    StrId aspect;
    StrId build_file;
    uint32_t line, column;
    uint32_t flags;
    Span deps;    /* TargetIds, in `ids` */
    SetId files;  /* its default outputs */
    SetId wanted; /* all that a request for it builds: output groups, runfiles, validations */
    SetId tags;   /* words */

    FileId executable, runfiles;
    SetId args, env; /* words, for `run` and `test`; env as in an action */

    StrId size, timeout; /* of a test: "small", "short" */
    uint32_t shard_count;
    StrId log_dir;   /* "bazel-out/k8-opt/testlogs/a/b" */
    SetId exec_info; /* of a test, as in an action */
    SetId shell_env; /* of a test: the configuration's, which --test_env and then `env` override */
    SetId coverage_inputs;    /* of a test: files that collecting its coverage reads */
    FileId coverage_manifest; /* among those: the list of its instrumented files */

    PlanPackage package;
} PlanTarget;

typedef struct {
    StrId workspace_name; /* of the execution root, and of the main folder in runfiles trees */
    StrId config;         /* the top-level one, which bazel-bin and bazel-testlogs lead to */
    SetId repositories;   /* words: the folders of external/ that files of the plan lie in */
    TargetId run_under;   /* the target of --run_under, if that is a label */
    uint32_t package_count;
    StrId os, cpu; /* of the target platform, as @platforms spells them; empty if it has none */
    FileId python; /* for a wheel: an ACTION_WRITE's output that names the toolchain's Python */
    SetId coverage_tools; /* if tests collect coverage: the files of one folder of @bazel_tools */
} PlanInfo;

typedef struct Plan Plan;

/* NULL if the file is absent, cut short or of another version. Reads only the header. */
Plan *plan_open(Str path);

/* Checks the tables against their checksum, and each id against its table. Call it before anything
 * but plan_id, unless this process has just written the file. */
MUST_USE bool plan_verify(const Plan *plan);

void plan_close(Plan *plan);

Fingerprint plan_id(const Plan *plan); /* of its whole content */
const PlanInfo *plan_info(const Plan *plan);

typedef struct {
    const uint32_t *items;
    size_t count;
} IdSpan;

IdSpan plan_requested(const Plan *plan); /* TargetIds, in the order to report them */

/* Each count includes the blank row. */
uint32_t plan_file_count(const Plan *plan);
uint32_t plan_set_count(const Plan *plan);
uint32_t plan_action_count(const Plan *plan);
uint32_t plan_target_count(const Plan *plan);

Str plan_str(const Plan *plan, StrId id);        /* ends in NUL */
IdSpan plan_words(const Plan *plan, WordsId id); /* StrIds */
const PlanFile *plan_file(const Plan *plan, FileId id);
const PlanLink *plan_link(const Plan *plan, LinkId id);
const PlanSet *plan_set(const Plan *plan, SetId id);
const PlanAction *plan_action(const Plan *plan, ActionId id);
const PlanTarget *plan_target(const Plan *plan, TargetId id);
const PlanArg *plan_args(const Plan *plan, const PlanAction *action);
IdSpan plan_ids(const Plan *plan, Span span);
IdSpan plan_set_items(const Plan *plan, SetId id); /* of this node alone: all of a list */
IdSpan plan_set_children(const Plan *plan, SetId id);

Str plan_file_path(const Plan *plan, FileId id);

/* As Starlark's File.short_path: with no root, and "../repo/" for "external/repo/". */
Str plan_file_short_path(Arena *arena, const Plan *plan, FileId id);

#endif
