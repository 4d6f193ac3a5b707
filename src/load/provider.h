/* Providers: the result of provider(), and those built in. They are frozen from birth and
 * compared by address. */
#ifndef THYME_LOAD_PROVIDER_H
#define THYME_LOAD_PROVIDER_H

#include "starlark/value.h"

typedef struct Provider {
    Object header;
    const char *name; /* NULL until a .bzl file binds it to a global */

    /* A built-in provider's constructor, or NULL if Starlark cannot call it. Its instances are
     * structs with this provider as constructor, or objects whose Type.constructor is it. */
    const Builtin *construct;

    const struct ProviderSchema *schema; /* of one from provider() */
} Provider;

extern const Type provider_type;

#define BUILTIN_PROVIDER(name, construct)                        \
    {                                                            \
        OBJECT_STATIC(&provider_type), (name), (construct), NULL \
    }

/* NULL if `instance` is not an instance of a provider. */
const Provider *provider_of(Value instance);

#endif
