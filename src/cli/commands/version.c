/* Projects' scripts parse the "Build label" line, and `bazel --version`, for Bazel's version. */
#include "cli/command.h"
#include "cli/console.h"

ExitCode command_version(Invocation *inv)
{
    Arena *arena = arena_forever();
    Str era = era_version(arena, options_era(inv->options)), text;
    if (!options_bool(inv->options, FLAG_VERSION) && !options_bool(inv->options, FLAG_GNU_FORMAT))
        text = str_format(arena, "Thyme version: " THYME_VERSION "\nBuild label: %s\n", era.ptr);
    else if (str_starts_with(inv->program, STR("bazel")))
        text = str_format(arena, "bazel %s\n", era.ptr);
    else
        text = STR("thyme " THYME_VERSION "\n");
    console_print(TEXT_ANSWER, text);
    return EXIT_OK;
}
