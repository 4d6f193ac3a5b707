/* Floats, and arithmetic that mixes them with ints. */
#include "starlark/values/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

Value float_new(Heap *heap, double d)
{
    Float *f = heap_new_raw(heap, &float_type, sizeof *f);
    f->value = d;
    return value_object(f);
}

static int compare_doubles(double a, double b)
{
    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    return (a > b) - (a < b);
}

static int compare_int_to_double(Value a, double b)
{
    return isfinite(b) ? int_compare_double(a, b) : compare_doubles(0, b);
}

int number_compare(Value a, Value b)
{
    if (value_is_int(a))
        return value_is_int(b) ? int_compare(a, b) : compare_int_to_double(a, float_value(b));
    if (value_is_int(b))
        return -compare_int_to_double(b, float_value(a));
    return compare_doubles(float_value(a), float_value(b));
}

bool number_to_double(Eval *ev, Value number, double *d)
{
    if (!value_is_int(number)) {
        *d = float_value(number);
        return true;
    }
    *d = int_to_double(number);
    return isfinite(*d) || eval_fail(ev, "this int is too large to become a float");
}

static double apply(BinaryOp op, double a, double b)
{
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUB:
        return a - b;
    case OP_MUL:
        return a * b;
    case OP_DIV:
        return a / b;
    case OP_FLOOR_DIV:
        return floor(a / b);
    default: {
        double remainder = fmod(a, b);
        return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
    }
    }
}

bool number_binary(Eval *ev, BinaryOp op, Value a, Value b, Value *result)
{
    if (op != OP_DIV && value_is_int(a) && value_is_int(b))
        return int_binary(ev, op, a, b, result);
    if (op > OP_MOD)
        return true;
    double x, y;
    if (!number_to_double(ev, a, &x) || !number_to_double(ev, b, &y))
        return false;
    if (op >= OP_DIV && y == 0)
        return eval_fail(ev, "division by zero");
    *result = float_new(eval_heap(ev), apply(op, x, y));
    return true;
}

bool float_parse(Str text, double *d)
{
    ArenaMark mark = scratch_begin(NULL);
    const char *start = str_cstr(mark.arena, text);
    char *end;
    *d = strtod(start, &end);
    bool ok = text.len && end == start + text.len && strspn(start, "0123456789+-.eE") == text.len;
    arena_release(mark);
    return ok;
}

/* Java, and so Bazel, lays out the fewest digits that read back as the same float, and rounds or
 * pads those. C's printf would show the digits of the exact binary value. */
typedef struct {
    char digits[DBL_DECIMAL_DIG + 1];
    int count;
    int exponent; /* of ten, for the first digit */
} Decimal;

static Decimal shortest_decimal(double magnitude)
{
    char text[32];
    Decimal decimal = {.count = magnitude < DBL_MIN ? 1 : DBL_DIG - 1};
    do {
        snprintf(text, sizeof text, "%.*e", MIN(decimal.count, DBL_DECIMAL_DIG - 1), magnitude);
        decimal.count++;
    } while (decimal.count < DBL_DECIMAL_DIG && strtod(text, NULL) != magnitude);
    decimal.digits[0] = text[0];
    memcpy(decimal.digits + 1, text + 2, (size_t)decimal.count - 1);
    decimal.exponent = (int)strtol(text + decimal.count + 2, NULL, 10);
    while (decimal.count > 1 && decimal.digits[decimal.count - 1] == '0')
        decimal.count--;
    return decimal;
}

/* Keeps `kept` digits, rounding half up. */
static void round_decimal(Decimal *decimal, int kept)
{
    if (kept >= decimal->count)
        return;
    bool up = kept >= 0 && decimal->digits[kept] >= '5';
    decimal->count = MAX(kept, 0);
    if (!up)
        return;
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == '9')
        decimal->count--;
    if (decimal->count > 0)
        decimal->digits[decimal->count - 1]++;
    else
        *decimal = (Decimal){"1", 1, decimal->exponent + 1};
}

/* Writes the digits as if the first stood for ten to the `exponent`. */
static void write_digits(const Decimal *decimal, int exponent, int places, Buf *out)
{
    for (int power = MAX(exponent, 0); power >= -places; power--) {
        int at = exponent - power;
        if (power == -1)
            buf_add_char(out, '.');
        buf_add_char(out, at >= 0 && at < decimal->count ? decimal->digits[at] : '0');
    }
}

void float_format(double d, char conversion, Buf *out)
{
    enum { PLACES = 6 };
    if (!isfinite(d)) {
        buf_add(out, isnan(d) ? STR("nan") : d > 0 ? STR("+inf") : STR("-inf"));
        return;
    }
    if (signbit(d))
        buf_add_char(out, '-');
    Decimal decimal = shortest_decimal(fabs(d));
    char style = (char)(conversion | 0x20);
    if (style == 'f') {
        round_decimal(&decimal, decimal.exponent + 1 + PLACES);
        write_digits(&decimal, decimal.exponent, PLACES, out);
    } else if (style == 'g' && decimal.exponent >= -4 && decimal.exponent < DBL_DECIMAL_DIG) {
        write_digits(&decimal, decimal.exponent, MAX(decimal.count - 1 - decimal.exponent, 1), out);
    } else {
        if (style == 'e')
            round_decimal(&decimal, 1 + PLACES);
        write_digits(&decimal, 0, style == 'e' ? PLACES : decimal.count - 1, out);
        buf_format(out, "%c%+03d", style == conversion ? 'e' : 'E', decimal.exponent);
    }
}

static void float_repr(Value self, Buf *out)
{
    float_format(float_value(self), 'g', out);
}

static bool float_truth(Value self)
{
    return float_value(self) != 0;
}

/* A whole number hashes as the int that it equals. */
static uint32_t float_hash(Value self)
{
    double d = float_value(self);
    if (!isfinite(d))
        return 0;
    if (d != trunc(d)) {
        uint64_t bits;
        memcpy(&bits, &d, sizeof bits);
        return hash_mix(0, bits);
    }
    ArenaMark mark = scratch_begin(NULL);
    uint32_t hash = int_type.hash(int_of_double(&(Heap){mark.arena}, d));
    arena_release(mark);
    return hash;
}

static bool float_equal(Value self, Value other)
{
    return number_compare(self, other) == 0;
}

const Type float_type = {
    .name = "float",
    .repr = float_repr,
    .truth = float_truth,
    .hash = float_hash,
    .equal = float_equal,
    .compare = number_compare,
    .mask = T_FLOAT,
};
