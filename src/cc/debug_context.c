#include "cc/debug_context.h"

typedef struct {
    Object header;
    Value files, pic_files;
} DebugContext;

static const Member members[] = {
    MEMBER(DebugContext, files, MEMBER_DEPSET),
    MEMBER(DebugContext, pic_files, MEMBER_DEPSET),
    {0},
};

const RecordType debug_context_type = {{"CcDebugInfoContext", RECORD_HOOKS}, members};

bool debug_context_give(UNUSED Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    static const DebugContext empty = {OBJECT_STATIC(&debug_context_type.type)};
    *result = value_object(&empty);
    return true;
}
