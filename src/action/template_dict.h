/* Starlark's TemplateDict: substitutions that are computed only when the template is expanded. */
#ifndef THYME_ACTION_TEMPLATE_DICT_H
#define THYME_ACTION_TEMPLATE_DICT_H

#include "action/action.h"

extern const Type template_dict_type;

Value template_dict_new(Heap *heap);

/* Appends its pairs, as an ACTION_TEMPLATE takes them. */
void template_dict_append(Command *command, Value dict);

#endif
