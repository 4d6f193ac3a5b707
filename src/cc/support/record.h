/* C structs that Starlark reads as they are. A table of members gives a type its attributes, its
 * dir() and its part in freezing. */
#ifndef THYME_CC_SUPPORT_RECORD_H
#define THYME_CC_SUPPORT_RECORD_H

#include "action/file.h"
#include "starlark/eval.h"

typedef enum {
    MEMBER_VALUE,  /* a Value; unset reads as None */
    MEMBER_LIST,   /* a Value; unset reads as an empty list */
    MEMBER_DEPSET, /* a Value; unset reads as an empty depset */
    MEMBER_FILE,   /* a const File *; NULL reads as None */
    MEMBER_BOOL,
    MEMBER_LABEL,
} MemberKind;

typedef struct {
    const char *name;
    MemberKind kind;
    size_t offset;
} Member;

/* clang-format off */
#define MEMBER(Struct, name, kind) {#name, kind, offsetof(Struct, name)}
/* clang-format on */

typedef struct {
    Type type;
    const Member *members; /* ended by a row with no name */
} RecordType;

void record_visit(void *self, Visitor *visitor);
bool record_get_attr(Eval *ev, Value self, Sym name, Value *result);
void record_attr_names(Value self, Arena *arena, StrList *names);

/* For the initialiser of `type`. */
#define RECORD_HOOKS \
    .visit = record_visit, .get_attr = record_get_attr, .attr_names = record_attr_names

/* A list of the files; VALUE_UNSET if there are none. */
Value list_of_files(Heap *heap, FileList files);

/* A depset of the files and of `children`, which may be NULL. */
Value set_of_files(Heap *heap, FileList files, const Value *children, size_t child_count);

void file_list_extend(Arena *arena, FileList *list, FileList more);

#endif
