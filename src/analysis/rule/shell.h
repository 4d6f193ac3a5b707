/* Running a command in a shell: Bash anywhere, and on Windows also cmd.exe or PowerShell. */
#ifndef THYME_ANALYSIS_RULE_SHELL_H
#define THYME_ANALYSIS_RULE_SHELL_H

#include "analysis/rule/context.h"

typedef enum { SHELL_BASH, SHELL_BATCH, SHELL_POWERSHELL } Shell;

/* Whether the rule's actions run on Windows, whatever they build for. */
bool ctx_runs_on_windows(const RuleContext *ctx);

/* This machine's Bash. Empty on a Windows that has none. */
Str ctx_bash(RuleContext *ctx);

/* Gives the words that make the shell run `command`: "bash -c COMMAND". One that is too long for
 * an argument is written to a script, which joins `inputs`, and the words are "bash SCRIPT". */
MUST_USE bool shell_words(RuleContext *ctx, Shell shell, Str command, StrList *words,
                          DepsetBuilder *inputs, Diag *err);

/* Adds those words. Without Bash, an action that needs it fails only if it comes to run. */
void shell_add_words(RuleContext *ctx, Shell shell, StrList words, Command *command);

#endif
