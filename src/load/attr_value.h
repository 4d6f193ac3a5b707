/* Turning what Starlark passes for an attribute into the frozen form that rule_attr gives. */
#ifndef THYME_LOAD_ATTR_VALUE_H
#define THYME_LOAD_ATTR_VALUE_H

#include "load/host.h"

typedef struct {
    Eval *ev;
    const LabelReader *reader;
    const Attr *attr;

    /* Remembers the converted branches of frozen selects, which many rules of a package share.
     * Grows in the task's arena. NULL where select() is not allowed. */
    IntMap *selects;
} Conversion;

/* The error has no place, and does not name the attribute's owner. */
MUST_USE bool attr_convert(const Conversion *conversion, Value value, Value *out);

/* The index of the public attribute that a keyword argument names. Otherwise NO_ATTR, and the
 * call fails with the nearest name. */
size_t attr_for_argument(Eval *ev, Str callee, const Attr *attrs, size_t count, Sym name);

/* Converts a keyword argument, and gives an error the argument's place. */
MUST_USE bool attr_convert_argument(const Conversion *conversion, Value value, Value *out);

bool attr_fail_missing(Eval *ev, Str callee, const Attr *attr);

const char *attr_type_phrase(AttrType type); /* "a list of labels" */

static inline bool attr_is_private(const Attr *attr)
{
    return sym_cstr(attr->name)[0] == '_';
}

static inline bool attr_is_output(const Attr *attr)
{
    return attr->type == ATTR_OUTPUT || attr->type == ATTR_OUTPUT_LIST;
}

static inline bool attr_has_labels(const Attr *attr)
{
    return attr->type >= ATTR_LABEL && attr->type <= ATTR_STRING_KEYED_LABEL_DICT;
}

/* Whether its labels are dependencies. */
static inline bool attr_has_deps(const Attr *attr)
{
    return attr_has_labels(attr) && !(attr->flags & ATTR_NO_DEP);
}

#endif
