#include "base/layout.h"

Str layout_exec_root(Arena *arena, const Layout *layout, Str workspace_name)
{
    return str_format(arena, STR_FMT "/execroot/" STR_FMT, STR_ARG(layout->output_base),
                      STR_ARG(workspace_name));
}
