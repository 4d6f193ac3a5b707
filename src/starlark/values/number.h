/* Integers of any size, and floats. An integer that fits 63 bits is always kept in its Value. */
#ifndef THYME_STARLARK_VALUES_NUMBER_H
#define THYME_STARLARK_VALUES_NUMBER_H

#include "starlark/values/object.h"

extern const Type int_type, float_type;

typedef struct {
    Object object;
    double value;
} Float;

static inline bool value_is_small(Value v)
{
    return v.bits & 1;
}

static inline bool values_are_small(Value a, Value b)
{
    return a.bits & b.bits & 1;
}

static inline bool small_fits(int64_t n)
{
    return n >= INT64_MIN / 2 && n <= INT64_MAX / 2;
}

static inline Value small_new(int64_t n)
{
    return (Value){(uint64_t)n << 1 | 1};
}

static inline int64_t small_value(Value v)
{
    return (int64_t)v.bits >> 1;
}

static inline uint32_t small_hash(Value v)
{
    return hash_mix(0, v.bits);
}

/* The quotient rounded down, and the remainder that goes with it. `b` is not zero. */
static inline int64_t floor_quotient(int64_t a, int64_t b)
{
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static inline int64_t floor_remainder(int64_t a, int64_t b)
{
    int64_t remainder = a % b;
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

static inline bool value_is_int(Value v)
{
    return value_is_small(v) || value_as(v, &int_type);
}

static inline bool value_is_number(Value v)
{
    return value_is_int(v) || value_as(v, &float_type);
}

static inline double float_value(Value v)
{
    return ((const Float *)value_pointer(v))->value;
}

/* ---- Integers ---- */

int int_sign(Value n);
int int_compare(Value a, Value b);
int int_compare_double(Value a, double b);    /* exactly; `b` is finite */
double int_to_double(Value n);                /* the nearest, or an infinity */
Value int_of_double(Heap *heap, double d);    /* rounds toward zero; `d` is finite */
void int_format(Value n, int base, Buf *out); /* in lower case, with no prefix */

/* Any operator but OP_DIV. */
MUST_USE bool int_binary(Eval *ev, BinaryOp op, Value a, Value b, Value *result);

typedef enum { INT_PARSED, INT_MALFORMED, INT_TOO_LARGE } IntParse;

/* Takes a sign, and a prefix such as 0x if it agrees with the base. Base 0 goes by the prefix. */
IntParse int_parse(Heap *heap, Str text, int base, Value *result);

/* Bazel takes only 32-bit integers as indices and counts. `what` names `v` in the error. */
MUST_USE bool eval_int32(Eval *ev, Value v, const char *what, int64_t *n);

/* ---- Floats ---- */

Value float_new(Heap *heap, double d);

/* `conversion` is one of e, f, g, E, F and G. */
void float_format(double d, char conversion, Buf *out);

/* Decimal notation with an optional sign. Too large a number becomes an infinity. */
bool float_parse(Str text, double *d);

/* ---- Either ---- */

/* NaN equals itself and is above all else, as in Bazel. */
int number_compare(Value a, Value b);
MUST_USE bool number_to_double(Eval *ev, Value number, double *d);

/* Leaves `result` unset if the operator does not apply. */
MUST_USE bool number_binary(Eval *ev, BinaryOp op, Value a, Value b, Value *result);

#endif
