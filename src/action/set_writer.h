/* Writes frozen depsets, lists and tuples to a plan. Each node is written once however many sets
 * share it, so the plan is as small as the depsets are. One thread uses a SetWriter. */
#ifndef THYME_ACTION_SET_WRITER_H
#define THYME_ACTION_SET_WRITER_H

#include "action/mapping.h"
#include "action/stored.h"

typedef struct SetWriter SetWriter;

SetWriter *set_writer_new(Task *task, PlanWriter *plan);
void set_writer_free(SetWriter *writer);

StrId set_writer_sym(SetWriter *writer, Sym text);
FileId set_writer_file(SetWriter *writer, const File *file); /* none for NULL */

/* These take VALUE_UNSET and None as empty. */
SetId set_writer_files(SetWriter *writer, Value set);
SetId set_writer_words(SetWriter *writer, Value set);
SetId set_writer_links(SetWriter *writer, Value set);

/* The set behind an ARG_EACH or ARG_JOINED. */
Outcome set_writer_operand(SetWriter *writer, const ArgDetail *arg);

#endif
