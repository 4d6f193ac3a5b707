/* The layout of structs. */
#ifndef THYME_STARLARK_VALUES_STRUCT_H
#define THYME_STARLARK_VALUES_STRUCT_H

#include "starlark/values/object.h"

extern const Type struct_type;

typedef struct {
    Sym name;
    Value value;
} StructField;

typedef struct {
    Object object;
    Value constructor;
    size_t count;
    StructField fields[]; /* sorted by name */
} Struct;

#endif
