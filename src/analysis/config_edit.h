/* Making configurations. Private to this folder. */
#ifndef THYME_ANALYSIS_CONFIG_EDIT_H
#define THYME_ANALYSIS_CONFIG_EDIT_H

#include "analysis/config.h"
#include "graph/graph.h"

/* Past this, a transition is taken to be making new configurations without end. */
enum { CONFIG_LIMIT = 1 << 13 };

typedef struct {
    Label label;
    Value value; /* frozen, and not the setting's default */
} SettingValue;

/* A configuration being made. What it points to is copied when it is interned. */
typedef struct {
    Arena *arena;
    bool is_exec;
    StrList flags[FLAG_COUNT];  /* canonical items; none for a flag that is no part of it */
    VEC(SettingValue) settings; /* sorted by label */
} ConfigDraft;

ConfigDraft *draft_from_config(Arena *arena, const Config *config);
void draft_set_flag(ConfigDraft *draft, FlagId id, Str item);
void draft_make_exec(ConfigDraft *draft); /* all of the exec transition but the platform */
Value draft_setting(const ConfigDraft *draft, Label setting);
void draft_set_setting(ConfigDraft *draft, Label setting, Value value); /* unset for its default */

/* The first configuration that is interned is the top-level one, from which the folders of the
 * others are named. Fails past CONFIG_LIMIT, and on a value that Thyme refuses. */
const Config *config_intern(Task *task, ConfigDraft *draft, Diag *err);

/* The configuration of tools that run on `platform`. */
const Config *config_for_exec(Task *task, const Config *config, Label platform, Diag *err);

const Config *config_by_id(uint32_t id);

#endif
