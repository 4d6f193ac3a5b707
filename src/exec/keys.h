/* What decides whether work is done again. A task is up to date if the journal has its shape, and
 * the key of its inputs' contents, its inherited variables, and the contents of the files in its
 * record: its outputs and what it was found to read. So an output that is made again with the same
 * bytes stops the rebuild. */
#ifndef THYME_EXEC_KEYS_H
#define THYME_EXEC_KEYS_H

#include "exec/build.h"

/* Fills build->files, and observes them all. */
void keys_observe_files(Build *build);

/* Fills build->set_contents for a set whose node is ready. */
void keys_finish_set(Build *build, SetId set);

void keys_add_file(Build *build, Contents *contents, FileId file);
void keys_add_set(Build *build, Contents *contents, SetId set);

/* A runfiles tree counts as all that it leads to. */
void keys_set_runfiles(Build *build, FileId tree, Fingerprint key);

/* Notes, for the receipt, the words that are a NAME with no value. */
void keys_note_inherited(Build *build, StrList words);

/* Of the values that the variables have, inherited or not. */
Fingerprint keys_of_environment(Build *build, SetId env);

/* Sets task->namesakes. It must precede the command, whose search it stands for. */
void keys_find_namesakes(Build *build, Task *task, SetId system_dirs);

/* What an observed file that is listed in the task's record counts as. */
Fingerprint keys_content(const Task *task, const FileEntry *file);

/* The record of `output` if it holds, else NULL. `view` is for its files that are not in the plan.
 */
const ActionRecord *keys_current_record(Build *build, const Task *task, const FileEntry *output,
                                        FileView view);

/* Records a task that has run. `files` are observed, and start with its outputs. */
void keys_record(Build *build, const Task *task, FileEntries files, size_t output_count,
                 uint32_t outcome);

/* A copy of `files`, followed by all that the runfiles trees among them lead to. */
U32List keys_with_runfiles(Arena *arena, const Plan *plan, U32List files);

/* Whether these observed inputs are as they were. If not, warns and marks the build incomplete:
 * the outputs may stem from either version, so nothing may be recorded. */
bool keys_input_held(Build *build, const Task *task, const FileEntry *input);
bool keys_inputs_held(Build *build, const Task *task, U32List files);

/* Says that an input of the task changed while it ran. Returns false. */
bool keys_warn_disturbed(Build *build, const Task *task, const FileEntry *input);

#endif
