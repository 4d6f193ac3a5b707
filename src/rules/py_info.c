#include "rules/py_info.h"

#include "action/file.h"
#include "starlark/depset.h"
#include "starlark/eval.h"

static const Param parameters[] = {
    [PY_TRANSITIVE_SOURCES] = {"transitive_sources", T_DEPSET, P_REQUIRED | P_NAMED},
    [PY_USES_SHARED_LIBRARIES] = {"uses_shared_libraries", T_BOOL, P_NAMED},
    [PY_IMPORTS] = {"imports", T_DEPSET, P_NAMED},
    [PY_HAS_PY2_ONLY_SOURCES] = {"has_py2_only_sources", T_BOOL, P_NAMED},
    [PY_HAS_PY3_ONLY_SOURCES] = {"has_py3_only_sources", T_BOOL, P_NAMED},
    [PY_DIRECT_PYI_FILES] = {"direct_pyi_files", T_DEPSET, P_NAMED},
    [PY_TRANSITIVE_PYI_FILES] = {"transitive_pyi_files", T_DEPSET, P_NAMED},
    [PY_FIELD_COUNT] = {0},
};

static Sym field_name(PyField field)
{
    return sym_intern(str_from(parameters[field].name));
}

Value py_info_new(Heap *heap, const Value fields[PY_FIELD_COUNT])
{
    Sym names[PY_FIELD_COUNT];
    for (size_t i = 0; i < PY_FIELD_COUNT; i++)
        names[i] = field_name((PyField)i);
    return struct_new(heap, value_object(&py_info_provider), names, fields, PY_FIELD_COUNT);
}

Value py_info_get(Value info, PyField field)
{
    return struct_get(info, field_name(field));
}

static bool construct(Eval *ev, Value self UNUSED, const Value *args, Value *result)
{
    if (!files_check(ev, args[PY_TRANSITIVE_SOURCES], "transitive_sources") ||
        !files_check(ev, args[PY_DIRECT_PYI_FILES], "direct_pyi_files") ||
        !files_check(ev, args[PY_TRANSITIVE_PYI_FILES], "transitive_pyi_files"))
        return false;
    const Type *import_type = depset_item_type(args[PY_IMPORTS]);
    if (import_type && import_type != value_type(string_of_sym((Sym){0})))
        return eval_fail(ev, "'imports' takes a depset of strings, but got one of %s",
                         import_type->name);
    Value fields[PY_FIELD_COUNT];
    for (size_t i = 0; i < PY_FIELD_COUNT; i++) {
        Value fallback =
            parameters[i].types == T_DEPSET ? depset_empty(ORDER_DEFAULT) : VALUE_FALSE;
        fields[i] = value_is_set(args[i]) ? args[i] : fallback;
    }
    *result = py_info_new(eval_heap(ev), fields);
    return true;
}

static const Builtin constructor = {"PyInfo", construct, parameters};

const Provider py_info_provider = BUILTIN_PROVIDER("PyInfo", &constructor);
