/* Making Selects, for the files of this folder. */
#ifndef THYME_LOAD_SELECT_H
#define THYME_LOAD_SELECT_H

#include "load/package.h"

Select *select_new(Heap *heap, size_t count); /* with its parts left to fill */

/* Of a converted value. A lone select() that has only a default gives that, unless it is None. */
Value select_simplify(Value value);

#endif
