/* The functions that turn one value into a number, a bool or a string. */
#include "starlark/lib/universe.h"
#include "starlark/values/number.h"
#include "starlark/values/repr.h"
#include "starlark/values/text.h"
#include "starlark/vm/operators.h"

#include <math.h>

static bool call_abs(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    bool negative = value_is_int(args[0]) ? int_sign(args[0]) < 0 : signbit(float_value(args[0]));
    return operator_unary(ev, negative ? '-' : '+', args[0], result);
}

static bool call_bool(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = value_bool(value_truth(args[0]));
    return true;
}

static bool is_word_in_any_case(Str s, const char *word)
{
    for (size_t i = 0; i < s.len; i++) {
        if (!word[i] || ascii_to_lower(s.ptr[i]) != word[i])
            return false;
    }
    return !word[s.len];
}

static bool float_of_string(Eval *ev, Value string, double *d)
{
    Str word = string_text(string);
    bool negative = str_drop_prefix(&word, STR("-"));
    if (!negative)
        str_drop_prefix(&word, STR("+"));
    if (is_word_in_any_case(word, "inf") || is_word_in_any_case(word, "infinity"))
        *d = negative ? -INFINITY : INFINITY;
    else if (is_word_in_any_case(word, "nan"))
        *d = NAN;
    else if (!float_parse(string_text(string), d))
        return eval_fail(ev, "%s is not a float", eval_brief(ev, string));
    else if (!isfinite(*d))
        return eval_fail(ev, "%s is too large for a float", eval_brief(ev, string));
    return true;
}

static bool call_float(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    double d = value_is_true(args[0]);
    if (value_is_string(args[0]) && !float_of_string(ev, args[0], &d))
        return false;
    if (value_is_number(args[0]) && !number_to_double(ev, args[0], &d))
        return false;
    *result = float_new(eval_heap(ev), d);
    return true;
}

static bool int_of_string(Eval *ev, Value string, Value given_base, Value *result)
{
    int64_t base = 10;
    if (value_is_set(given_base) && !eval_int32(ev, given_base, "the base", &base))
        return false;
    if (base != 0 && (base < 2 || base > 36))
        return eval_fail(ev, "the base must be 0 or from 2 to 36, not %d", (int)base);
    IntParse outcome = int_parse(eval_heap(ev), string_text(string), (int)base, result);
    if (outcome == INT_TOO_LARGE)
        return eval_fail_limit(ev, "an int cannot have more than %d bits", LIMIT_INT_BITS);
    return outcome == INT_PARSED ||
           eval_fail(ev, "%s is not an int in base %d", eval_brief(ev, string), (int)base);
}

static bool call_int(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Value x = args[0];
    if (value_is_string(x))
        return int_of_string(ev, x, args[1], result);
    if (value_is_set(args[1]))
        return eval_fail(ev, "int() takes a base only with a string, not with %s",
                         value_type_name(x));
    if (value_is_bool(x))
        *result = small_new(value_is_true(x));
    else if (value_is_int(x))
        *result = x;
    else if (isfinite(float_value(x)))
        *result = int_of_double(eval_heap(ev), float_value(x));
    else
        return eval_fail(ev, "%s cannot become an int", eval_brief(ev, x));
    return true;
}

/* Java's String.hashCode, which the language requires. */
static bool call_hash(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Str s = string_text(args[0]);
    uint32_t hash = 0;
    for (size_t i = 0; i < s.len; i++)
        hash = hash * 31 + (uint8_t)s.ptr[i];
    *result = small_new((int32_t)hash);
    return true;
}

static bool call_repr(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    TextBuilder text = text_begin();
    return text_end(ev, &text, eval_repr(ev, args[0], &text.buf), result);
}

static bool call_str(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    if (value_is_string(args[0])) {
        *result = args[0];
        return true;
    }
    TextBuilder text = text_begin();
    return text_end(ev, &text, eval_str(ev, args[0], &text.buf), result);
}

enum { T_SCALAR = T_STRING | T_BOOL | T_INT | T_FLOAT };

static const Param one_value[] = {{"x", 0, P_OPERAND}, {0}};

const Builtin conversion_functions[] = {
    {"abs", call_abs, (const Param[]){{"x", T_INT | T_FLOAT, P_OPERAND}, {0}}},
    {"bool", call_bool, (const Param[]){{"x", 0, P_POSITIONAL}, {0}}},
    {"float", call_float, (const Param[]){{"x", T_SCALAR, P_POSITIONAL}, {0}}},
    {"hash", call_hash, (const Param[]){{"value", T_STRING, P_OPERAND}, {0}}},
    {"int", call_int, (const Param[]){{"x", T_SCALAR, P_OPERAND}, {"base", T_INT}, {0}}},
    {"repr", call_repr, one_value},
    {"str", call_str, one_value},
    {0},
};
