#include "tools/wheel/state.h"

#include "tools/audit/manylinux.h"

/* The first policies of PEP 513 and PEP 599. */
enum { OLDEST_X86_POLICY = 5, OLDEST_OTHER_POLICY = 17 };

static void report_outside_needs(Wheel *wheel)
{
    const OutsideNeed *needs = wheel->outside_needs.items;
    Finding *finding =
        finding_add(wheel->findings, FINDING_NOT_MANYLINUX, NO_LOC, needs[0].library,
                    "the wheel needs libraries of this machine, so it is tagged " STR_FMT
                    ", which PyPI does not take",
                    STR_ARG(wheel->python.platform_tag));
    for (size_t i = 0; i < wheel->outside_needs.count; i++)
        diag_note(&finding->diag, NO_LOC, STR_FMT " needs " STR_FMT,
                  STR_ARG(needs[i].needed_by->path), STR_ARG(needs[i].library));
    diag_fix(&finding->diag,
             "pass --repair to copy them in, or --exclude=" STR_FMT " if users have it",
             STR_ARG(needs[0].library));
}

/* auditwheel gives a wheel that it repairs its tag. */
static Str choose_platform(Wheel *wheel)
{
    Str own = wheel->python.platform_tag, machine = own;
    if (!str_drop_prefix(&machine, STR("linux_")) || wheel->repair_program.len ||
        options_bool(wheel->options, FLAG_EDITABLE))
        return own;
    if (wheel->platform_tag.len)
        return wheel->platform_tag;
    if (wheel->outside_needs.count) {
        report_outside_needs(wheel);
        return own;
    }
    bool is_x86 = str_is(machine, "x86_64") || str_is(machine, "i686");
    unsigned lowest = is_x86 ? OLDEST_X86_POLICY : OLDEST_OTHER_POLICY;
    for (size_t i = 0; i < wheel->members.count; i++) {
        const Binary *binary = wheel->members.items[i]->binary;
        if (binary && binary->format == BINARY_ELF)
            lowest = MAX(lowest, manylinux_lowest(binary, NULL));
    }
    return lowest == MANYLINUX_NONE
               ? own
               : str_format(wheel->arena, "manylinux_2_%u_" STR_FMT, lowest, STR_ARG(machine));
}

/* The stable ABI shows in an extension's name, and on Windows in the DLL that it imports from. */
static bool uses_stable_abi(const Member *member)
{
    return str_ends_with(member->path, STR(".abi3.so")) ||
           str_list_has(member->binary->needed, STR("python3.dll"));
}

Str tags_choose(Wheel *wheel)
{
    bool has_binary = false, has_extension = false, is_stable = true;
    for (size_t i = 0; i < wheel->members.count; i++) {
        const Member *member = wheel->members.items[i];
        has_binary |= member->binary != NULL;
        has_extension |= member->is_extension;
        is_stable &= !member->is_extension || uses_stable_abi(member);
    }
    if (!has_binary && !wheel->platform_tag.len)
        return STR("py3-none-any");
    Str python = has_extension ? wheel->python.python_tag : STR("py3");
    Str abi = !has_extension ? STR("none") : is_stable ? STR("abi3") : wheel->python.abi_tag;
    if (!has_binary)
        wheel->repair_program = STR(""); /* which would refuse it */
    Str platform = choose_platform(wheel);
    return str_format(wheel->arena, STR_FMT "-" STR_FMT "-" STR_FMT, STR_ARG(python), STR_ARG(abi),
                      STR_ARG(platform));
}
