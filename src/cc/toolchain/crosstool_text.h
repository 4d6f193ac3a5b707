/* Reading a CROSSTOOL file: a CrosstoolRelease message in the text format of protocol buffers. */
#ifndef THYME_CC_TOOLCHAIN_CROSSTOOL_TEXT_H
#define THYME_CC_TOOLCHAIN_CROSSTOOL_TEXT_H

#include "starlark/value.h"

typedef struct {
    Value release;    /* a struct with every field of the message: a string, bool, list or struct */
    Str legacy_field; /* the first one that features have replaced, or empty */
    Loc legacy_loc;
} Crosstool;

/* Each message also has the field `line`. A single message that is absent is None. */
MUST_USE bool crosstool_parse(Heap *heap, Sym file, Str text, Crosstool *out, Diag *err);

#endif
