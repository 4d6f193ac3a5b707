/* module_extension() and tag_class(). */
#ifndef THYME_REPO_MODULE_EXTENSION_DEF_H
#define THYME_REPO_MODULE_EXTENSION_DEF_H

#include "load/host.h"

typedef struct {
    Sym name;
    AttrList attrs;
} TagClass;

typedef struct {
    Object header;
    Value implementation;
    VEC(TagClass) tag_classes;
    StrList variables;
} ExtensionDef;

extern const Type extension_def_type;

void extension_def_install(Loader *loader);

#endif
