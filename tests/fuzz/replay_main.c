/* fuzz_replay NAME DIR: gives each file of an absolute folder to one harness. */
#include "base/path.h"
#include "fuzz.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    Fuzzer fuzzer = argc == 3 ? fuzz_find(str_from(argv[1])) : NULL;
    Arena *arena = arena_forever();
    Listing inputs;
    Diag err;
    if (!fuzzer || !fs_list(arena, str_from(argv[2]), &inputs, &err) || !inputs.count) {
        fputs("usage: fuzz_replay NAME FOLDER_OF_INPUTS\n", stderr);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < inputs.count; i++) {
        Str path = path_join(arena, str_from(argv[2]), inputs.items[i].name), input;
        fprintf(stderr, STR_FMT "\n", STR_ARG(path));
        if (!fs_read(arena, path, &input, &err))
            return EXIT_ENVIRONMENT;
        fuzz_run(fuzzer, input);
    }
    return EXIT_OK;
}
