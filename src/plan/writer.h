/* Building a plan. One thread uses a writer, and the same calls give the same bytes. */
#ifndef THYME_PLAN_WRITER_H
#define THYME_PLAN_WRITER_H

#include "plan/plan.h"

typedef struct PlanWriter PlanWriter;

PlanWriter *plan_writer_new(void);
void plan_writer_free(PlanWriter *writer);

/* Equal strings get one id, and so do equal words, links, and files of one path. */
StrId plan_add_str(PlanWriter *writer, Str s);
WordsId plan_add_word(PlanWriter *writer, Str word);
LinkId plan_add_link(PlanWriter *writer, Str path, FileId file);
FileId plan_add_file(PlanWriter *writer, Str path, size_t root_len, FileKind kind);

/* Always a new id, so that a set keeps two groups that read the same. */
WordsId plan_add_words(PlanWriter *writer, const Str *words, size_t count);

/* Equal sets get one id. Empty children are dropped. */
SetId plan_add_set(PlanWriter *writer, SetItems kind, SetOrder order, IdSpan items,
                   IdSpan children);
SetId plan_add_word_list(PlanWriter *writer, StrList words);

Span plan_add_args(PlanWriter *writer, const PlanArg *args, size_t count);
Span plan_add_ids(PlanWriter *writer, IdSpan ids);

/* Becomes the producer of its outputs. If an earlier action makes one of them, the two must do
 * the same, and the earlier one's id comes back; otherwise this fails, naming both owners. */
MUST_USE bool plan_add_action(PlanWriter *writer, const PlanAction *action, ActionId *id,
                              Diag *err);

TargetId plan_add_target(PlanWriter *writer, const PlanTarget *target);

/* Valid until the next plan_add_target. */
PlanTarget *plan_edit_target(PlanWriter *writer, TargetId id);
PlanInfo *plan_edit_info(PlanWriter *writer);
void plan_add_requested(PlanWriter *writer, TargetId id);

/* Fails if one output lies below another. Then writes the file, replacing one that is there, and
 * fills in PlanInfo.repositories on the way. */
MUST_USE bool plan_writer_save(PlanWriter *writer, Str path, Diag *err);

#endif
