#include "options/scope.h"

#include "options/flags.h"

enum { LIKE_QUERY = IN_ALL | IN_LOADING, LIKE_BUILD = LIKE_QUERY | IN_BUILD };

static const CommandScope scopes[] = {
    {"analyze-profile", "always common analyze-profile", IN_ALL},
    {"aquery", "always common build aquery", LIKE_BUILD | IN_AQUERY},
    {"audit", "always common audit", IN_ALL | IN_TOOLS},
    {"build", "always common build", LIKE_BUILD},
    {"canonicalize-flags", "always common build canonicalize-flags", LIKE_BUILD},
    {"clean", "always common build clean", LIKE_BUILD | IN_CLEAN},
    {"compdb", "always common build compdb", LIKE_BUILD | IN_TOOLS},
    {"config", "always common build config", LIKE_BUILD},
    {"configure", "always common configure", IN_ALL | IN_TOOLS | IN_CONFIGURE},
    {"coverage", "always common build test coverage", LIKE_BUILD},
    {"cquery", "always common build test cquery", LIKE_BUILD | IN_CQUERY},
    {"doctor", "always common build test wheel doctor", LIKE_BUILD | IN_TOOLS | IN_WHEEL, true},
    {"dump", "always common dump", IN_ALL},
    {"fetch", "always common build test fetch", LIKE_BUILD | IN_FETCH},
    {"help", "always common help", IN_ALL | IN_HELP},
    {"info", "always common build info", LIKE_BUILD | IN_INFO},
    {"license", "always common license", IN_ALL},
    {"mobile-install", "always common build mobile-install", LIKE_BUILD},
    {"mod", "always common mod", LIKE_QUERY | IN_MOD},
    {"print_action", "always common build print_action", LIKE_BUILD},
    {"query", "always common query", LIKE_QUERY | IN_QUERY},
    {"rc", "always common build", LIKE_BUILD | IN_TOOLS},
    {"run", "always common build run", LIKE_BUILD | IN_RUN},
    {"shutdown", "always common shutdown", IN_ALL},
    {"sync", "always common sync", LIKE_QUERY},
    {"test", "always common build test", LIKE_BUILD},
    {"vendor", "always common build test vendor", LIKE_BUILD},
    {"version", "always common version", IN_ALL | IN_VERSION},
    {"wheel", "always common build wheel", LIKE_BUILD | IN_TOOLS | IN_WHEEL},
    {"whatif", "always common build whatif", LIKE_BUILD | IN_TOOLS},
    {"why", "always common build why", LIKE_BUILD | IN_TOOLS},
};

const CommandScope *scope_find(Str command)
{
    for (size_t i = 0; i < ARRAY_LEN(scopes); i++) {
        if (str_is(command, scopes[i].command))
            return &scopes[i];
    }
    return NULL;
}

const CommandScope *scope_startup(void)
{
    static const CommandScope startup = {"startup", "startup", IN_STARTUP};
    return &startup;
}

StrList scope_commands(Arena *arena)
{
    StrList names = {0};
    for (size_t i = 0; i < ARRAY_LEN(scopes); i++)
        vec_push(arena, &names, str_from(scopes[i].command));
    return names;
}
