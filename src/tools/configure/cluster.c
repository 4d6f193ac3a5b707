/* --remote: a cluster that runs the actions. */
#include "net/url.h"
#include "remote/trial.h"
#include "tools/configure/setup.h"

/* Headers are left out: they are often secrets, which belong in the user's own rc file. */
static const FlagId kept_flags[] = {
    FLAG_REMOTE_CACHE,    FLAG_REMOTE_INSTANCE_NAME,   FLAG_REMOTE_DEFAULT_EXEC_PROPERTIES,
    FLAG_REMOTE_PROXY,    FLAG_CREDENTIAL_HELPER,      FLAG_TLS_AUTHORITY_OVERRIDE,
    FLAG_TLS_CERTIFICATE, FLAG_TLS_CLIENT_CERTIFICATE, FLAG_TLS_CLIENT_KEY,
};

static bool pins_strategy(const RcLine *line)
{
    for (size_t i = 0; i < line->words.count; i++) {
        Str name, value;
        str_cut(line->words.items[i].text, '=', &name, &value);
        if (str_is(name, "--spawn_strategy") || str_is(name, "--genrule_strategy") ||
            str_is(name, "--strategy"))
            return true;
    }
    return false;
}

static bool has_pinned_strategy(const Setup *setup)
{
    RcLines lines = options_rc(setup->request->options)->lines;
    for (size_t i = 0; i < lines.count; i++)
        if (pins_strategy(lines.items[i]))
            return true;
    for (size_t i = 0; i < setup->out->lines.count; i++)
        if (str_find(setup->out->lines.items[i], STR("_strategy=")) != STR_NPOS)
            return true;
    return false;
}

void configure_cluster(Setup *setup)
{
    const RemoteOptions *remote = &setup->request->remote;
    Str system;
    Diag err;
    if (!remote->executor.len)
        return;
    if (!remote_try_cluster(setup->arena, remote, &system, &err)) {
        setup_fail(setup, &err);
        return;
    }
    Found *row = setup_row(setup, "Cluster");
    row->is_used = true;
    row->remark = str_concat(setup->arena, STR("its worker is "), system);
    vec_push(setup->arena, &row->paths, url_shown(setup->arena, remote->executor));

    setup_flag(setup, "build", "remote_executor", remote->executor);
    for (size_t i = 0; i < ARRAY_LEN(kept_flags); i++) {
        StrList values = options_list(setup->request->options, kept_flags[i]);
        for (size_t j = 0; j < values.count; j++)
            setup_flag(setup, "build", flag_info(kept_flags[i])->name, values.items[j]);
    }
    /* This form outranks the others, wherever in the rc files they stand. */
    if (has_pinned_strategy(setup))
        setup_line(setup, "build --strategy_regexp=.*=remote,local");
}
