/* What a repository rule or an extension saw of the outside while it ran. Its result is kept for
 * as long as each of these is as it was.
 *
 * Each is looked at through the Task, so it also becomes a fact of the seal. Add an input before
 * reading it: if it changes in between, the rule only runs once more. */
#ifndef THYME_REPO_INPUTS_H
#define THYME_REPO_INPUTS_H

#include "base/map.h"
#include "graph/graph.h"

typedef enum {
    INPUT_VARIABLE,  /* key: its name. Unset differs from empty. */
    INPUT_REPO,      /* key: NAME/PATH. Fetches that, and so comes before the files in it. */
    INPUT_CONTENT,   /* a file's bytes; of anything else, its kind */
    INPUT_KIND,      /* whether it is absent, a file or a folder */
    INPUT_LISTING,   /* the names in a folder */
    INPUT_TREE,      /* all below a folder, or a file's bytes */
    INPUT_REAL_PATH, /* where its links lead */
    INPUT_WHICH,     /* key: a program's name. Where PATH has it. */
    INPUT_PROGRAM,   /* an installed program, by size and time */
    INPUT_OWN_FILE,  /* one that the rule has made */
} InputKind;

/* Start with {task}. Its memory lies in the Task's arena. */
typedef struct {
    Task *task;
    StrMap seen;
    Buf text; /* a line each: KIND STATE LENGTH:KEY. A state is a hash, so it tells no secret. */
} Inputs;

void inputs_add(Inputs *inputs, InputKind kind, Str key);

/* Whether all that `text`, from an earlier run, lists is unchanged. False if it is damaged. */
bool inputs_hold(Task *task, Str text);

#endif
