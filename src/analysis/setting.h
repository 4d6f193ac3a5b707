/* Build settings: rules made with `build_setting`, label_flag and label_setting. Also how text
 * becomes the value of a setting or of a flag, wherever it was written. No error has a place. */
#ifndef THYME_ANALYSIS_SETTING_H
#define THYME_ANALYSIS_SETTING_H

#include "analysis/config.h"
#include "load/package.h"

typedef struct {
    Label label; /* behind any alias */
    BuildSetting kind;
    Value default_value; /* a list with allow_multiple */
} Setting;

/* False if the target is no build setting. */
bool setting_of_target(const Target *target, Setting *out);

/* Loads the target, and follows aliases that have no select(). */
MUST_USE bool setting_load(Task *task, Label label, Setting *out, Diag *err);

Value setting_value(const Setting *setting, const Config *config);

/* Reads true or false, spelled in any way that a built-in switch takes. */
bool parse_truth(Str text, bool *out);

/* The frozen value that one use of the flag stands for. Labels are read from `base`. */
MUST_USE bool setting_parse(Task *task, const Setting *setting, Str text, PackageId base,
                            Value *out, Diag *err);

/* Finds a flag that is part of configurations. */
MUST_USE bool config_flag_find(Str name, FlagId *out, Diag *err);

/* flag_parse, with labels read from `base` and made canonical. */
MUST_USE bool config_flag_parse(Task *task, Arena *arena, FlagId id, Str text, PackageId base,
                                StrList *items, Diag *err);

#endif
