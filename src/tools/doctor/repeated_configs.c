/* A config that is expanded more than once. Its flags that add up count each time, and its others
 * undo what stood between. */
#include "tools/doctor/fixes.h"

void doctor_repeated_configs(Exam *exam)
{
    const OptionUses *uses = &options_expansion(exam->test_options)->uses;
    StrMap first_uses = {0};
    for (size_t i = 0; i < uses->count; i++) {
        const OptionUse *use = &uses->items[i];
        if (use->kind != USE_FLAG || use->id != FLAG_CONFIG)
            continue;
        bool is_first;
        MapValue *slot = str_map_put(exam->arena, &first_uses, use->value, &is_first);
        if (is_first)
            slot->constant = use;
        const OptionUse *first = slot->constant;
        /* The same mention comes again if the config around it does, and that one is the cause. */
        if (is_first || (use->loc.line && !memcmp(&use->loc, &first->loc, sizeof use->loc)))
            continue;
        Finding *f =
            finding_add(exam->findings, FINDING_CONFIG_EXPANDED_TWICE, use->loc, use->value,
                        "the config '" STR_FMT "' is expanded again %s, so its flags count twice",
                        STR_ARG(use->value), use->loc.line ? "here" : "by the command line");
        diag_note(&f->diag, first->loc, "it is first expanded %s",
                  first->loc.line ? "here" : "by the command line");
        /* A config's own line may be needed when that config is used alone. */
        const OptionUse *spare = use->config && !first->config ? first : use;
        fix_change_use(f, spare->loc.line ? "" : "on the command line, ", spare, STR(""));
    }
}
