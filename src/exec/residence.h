/* Which outputs of remote actions may stay in the remote store. One that is needed here after all
 * is fetched when a command wants it, or made again. */
#ifndef THYME_EXEC_RESIDENCE_H
#define THYME_EXEC_RESIDENCE_H

#include "exec/build.h"

/* Sets FileEntry.may_be_remote for build->files, before they are observed. */
void residence_decide(Build *build);

#endif
