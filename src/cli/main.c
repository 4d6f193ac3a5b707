#include "cli/command.h"

int main(int argc, char **argv)
{
    StrList words = {0};
    for (int i = 1; i < argc; i++)
        vec_push(arena_forever(), &words, str_from(argv[i]));
    return (int)command_main(str_from(argc > 0 ? argv[0] : "thyme"), words);
}
