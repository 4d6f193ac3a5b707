/* The two files that tell rules the state of the workspace. A plan writes them with fixed text, and
 * a build that stamps puts the real text in its place. */
#ifndef THYME_PLAN_STATUS_FILES_H
#define THYME_PLAN_STATUS_FILES_H

#define STATUS_MNEMONIC "BazelWorkspaceStatusAction"
#define STABLE_STATUS_NAME "stable-status.txt"
#define VOLATILE_STATUS_NAME "volatile-status.txt"

#endif
