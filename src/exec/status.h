/* The real text of the workspace status files. A change of the stable one makes its readers run
 * again. The volatile one is written anew by any build that has work, but never causes any. */
#ifndef THYME_EXEC_STATUS_H
#define THYME_EXEC_STATUS_H

#include "exec/exec.h"

/* Zeroed if no flag asks for stamping, or no rule reads the files. */
typedef struct {
    FileId stable_file, volatile_file;
    Str stable_text, volatile_text;
} WorkspaceStatus;

/* Runs --workspace_status_command if the plan has use for it. */
MUST_USE bool status_read(Arena *arena, const ExecRequest *request, WorkspaceStatus *out,
                          Diag *err);

Str status_text(const WorkspaceStatus *status, FileId file); /* empty for any other file */

#endif
