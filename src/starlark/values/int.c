#include "starlark/values/number.h"

#include "starlark/values/repr.h"

#include <math.h>
#include <stdlib.h>
#include <tommath.h>

/* Bazel refuses to shift left by this much or more. */
enum { SHIFT_LIMIT = 512 };

typedef struct {
    Object object;
    int used;
    mp_sign sign;
    mp_digit digits[];
} BigInt;

/* Any int as an operand for LibTomMath. It must not be copied, changed or cleared. */
typedef struct {
    mp_int mp;
    mp_digit digits[64 / MP_DIGIT_BIT + 1];
} Operand;

/* Given valid operands, LibTomMath fails only for lack of memory. */
static void must(mp_err error)
{
    if (error != MP_OKAY)
        abort();
}

static const mp_int *operand_of_int64(Operand *operand, int64_t n)
{
    operand->mp = (mp_int){.alloc = ARRAY_LEN(operand->digits), .dp = operand->digits};
    mp_set_i64(&operand->mp, n);
    return &operand->mp;
}

static const mp_int *operand_of(Operand *operand, Value n)
{
    if (value_is_small(n))
        return operand_of_int64(operand, small_value(n));
    BigInt *big = value_pointer(n);
    operand->mp = (mp_int){big->used, big->used, big->sign, big->digits};
    return &operand->mp;
}

static bool fits_int64(const mp_int *n)
{
    int bits = mp_count_bits(n);
    return bits < 64 || (bits == 64 && mp_isneg(n) && mp_cnt_lsb(n) == 63);
}

static Value int_of_mp(Heap *heap, const mp_int *n)
{
    if (fits_int64(n) && small_fits(mp_get_i64(n)))
        return small_new(mp_get_i64(n));
    size_t size = (size_t)n->used * sizeof(mp_digit);
    BigInt *big = heap_new_raw(heap, &int_type, sizeof *big + size);
    big->used = n->used;
    big->sign = n->sign;
    memcpy(big->digits, n->dp, size);
    return value_object(big);
}

Value value_int(int32_t n)
{
    return small_new(n);
}

Value value_int64(Heap *heap, int64_t n)
{
    Operand operand;
    return small_fits(n) ? small_new(n) : int_of_mp(heap, operand_of_int64(&operand, n));
}

bool value_as_int(Value v, int64_t *n)
{
    if (value_is_small(v)) {
        *n = small_value(v);
        return true;
    }
    Operand operand;
    if (!value_is_int(v) || !fits_int64(operand_of(&operand, v)))
        return false;
    *n = mp_get_i64(&operand.mp);
    return true;
}

bool eval_int32(Eval *ev, Value v, const char *what, int64_t *n)
{
    if (!value_is_int(v))
        return eval_fail(ev, "%s must be an int, not %s", what, value_type_name(v));
    if (!value_as_int(v, n) || *n < INT32_MIN || *n > INT32_MAX)
        return eval_fail(ev, "%s must fit 32 bits, and %s does not", what, eval_brief(ev, v));
    return true;
}

int int_compare(Value a, Value b)
{
    if (values_are_small(a, b))
        return (small_value(a) > small_value(b)) - (small_value(a) < small_value(b));
    Operand x, y;
    return mp_cmp(operand_of(&x, a), operand_of(&y, b));
}

int int_sign(Value n)
{
    return int_compare(n, small_new(0));
}

static void init_truncated(mp_int *n, double d)
{
    enum { MANTISSA_BITS = 53 };
    int exponent;
    must(mp_init_i64(n, (int64_t)ldexp(frexp(d, &exponent), MANTISSA_BITS)));
    exponent -= MANTISSA_BITS;
    must(exponent >= 0 ? mp_mul_2d(n, exponent, n) : mp_div_2d(n, -exponent, n, NULL));
}

Value int_of_double(Heap *heap, double d)
{
    if (fabs(d) < 0x1p62)
        return small_new((int64_t)d);
    mp_int n;
    init_truncated(&n, d);
    Value result = int_of_mp(heap, &n);
    mp_clear(&n);
    return result;
}

int int_compare_double(Value a, double b)
{
    Operand operand;
    mp_int whole;
    init_truncated(&whole, b);
    int order = mp_cmp(operand_of(&operand, a), &whole);
    mp_clear(&whole);
    return order ? order : (trunc(b) > b) - (trunc(b) < b);
}

double int_to_double(Value n)
{
    if (value_is_small(n))
        return (double)small_value(n);
    /* mp_get_double rounds once per digit. The top 62 bits, the last of them set if anything
     * below is, round once and to the nearest. */
    Operand operand;
    const mp_int *big = operand_of(&operand, n);
    int dropped = mp_count_bits(big) - 62;
    mp_int top;
    must(mp_init(&top));
    must(mp_div_2d(big, dropped, &top, NULL));
    double magnitude = ldexp((double)(mp_get_mag_u64(&top) | (mp_cnt_lsb(big) < dropped)), dropped);
    mp_clear(&top);
    return mp_isneg(big) ? -magnitude : magnitude;
}

static void format_small(int64_t n, unsigned base, Buf *out)
{
    char text[65], *end = text + sizeof text, *start = end;
    uint64_t rest = n < 0 ? -(uint64_t)n : (uint64_t)n;
    do {
        *--start = "0123456789abcdef"[rest % base];
        rest /= base;
    } while (rest);
    if (n < 0)
        *--start = '-';
    buf_add_bytes(out, start, (size_t)(end - start));
}

void int_format(Value n, int base, Buf *out)
{
    if (value_is_small(n)) {
        format_small(small_value(n), (unsigned)base, out);
        return;
    }
    Operand operand;
    const mp_int *big = operand_of(&operand, n);
    size_t room = (size_t)mp_count_bits(big) + 2;
    char *text = mem_alloc(room);
    must(mp_to_radix(big, text, room, NULL, base));
    for (const char *c = text; *c; c++)
        buf_add_char(out, *c >= 'A' ? (char)(*c - 'A' + 'a') : *c);
    mem_free(text);
}

/* False if the result needs more than 64 bits. */
static bool small_binary(BinaryOp op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case OP_MUL:
        return !__builtin_mul_overflow(a, b, result);
    case OP_SHIFT_LEFT:
        return b < 63 && !__builtin_mul_overflow(a, (int64_t)1 << b, result);
    case OP_SHIFT_RIGHT:
        *result = a >> MIN(b, 63);
        return true;
    case OP_ADD:
        *result = a + b;
        return true;
    case OP_SUB:
        *result = a - b;
        return true;
    case OP_FLOOR_DIV:
        *result = floor_quotient(a, b);
        return true;
    case OP_MOD:
        *result = floor_remainder(a, b);
        return true;
    case OP_OR:
        *result = a | b;
        return true;
    case OP_AND:
        *result = a & b;
        return true;
    default:
        *result = a ^ b;
        return true;
    }
}

static mp_err big_floor_quotient(const mp_int *a, const mp_int *b, mp_int *result)
{
    mp_int remainder;
    must(mp_init(&remainder));
    must(mp_div(a, b, result, &remainder));
    bool rounded_up = !mp_iszero(&remainder) && a->sign != b->sign;
    mp_clear(&remainder);
    return rounded_up ? mp_sub_d(result, 1, result) : MP_OKAY;
}

static mp_err big_shift_left(const mp_int *a, const mp_int *b, mp_int *result)
{
    return mp_mul_2d(a, mp_get_i32(b), result);
}

static mp_err big_shift_right(const mp_int *a, const mp_int *b, mp_int *result)
{
    return mp_signed_rsh(a, mp_get_i32(b), result);
}

static mp_err (*const big_operators[])(const mp_int *, const mp_int *, mp_int *) = {
    [OP_ADD] = mp_add,
    [OP_SUB] = mp_sub,
    [OP_MUL] = mp_mul,
    [OP_FLOOR_DIV] = big_floor_quotient,
    [OP_MOD] = mp_mod,
    [OP_OR] = mp_or,
    [OP_AND] = mp_and,
    [OP_XOR] = mp_xor,
    [OP_SHIFT_LEFT] = big_shift_left,
    [OP_SHIFT_RIGHT] = big_shift_right,
};

static bool check_right_operand(Eval *ev, BinaryOp op, Value b)
{
    if (op == OP_FLOOR_DIV || op == OP_MOD)
        return !value_same(b, small_new(0)) || eval_fail(ev, "division by zero");
    if (op != OP_SHIFT_LEFT && op != OP_SHIFT_RIGHT)
        return true;
    int64_t count;
    if (!eval_int32(ev, b, "a shift count", &count))
        return false;
    if (count < 0)
        return eval_fail(ev, "a shift count cannot be negative, and this is %d", (int)count);
    if (op == OP_SHIFT_LEFT && count >= SHIFT_LIMIT)
        return eval_fail(ev, "a shift count must be below %d, and this is %d", SHIFT_LIMIT,
                         (int)count);
    return true;
}

bool int_binary(Eval *ev, BinaryOp op, Value a, Value b, Value *result)
{
    if (!check_right_operand(ev, op, b))
        return false;
    int64_t n;
    if (values_are_small(a, b) && small_binary(op, small_value(a), small_value(b), &n)) {
        *result = value_int64(eval_heap(ev), n);
        return true;
    }
    Operand x, y;
    mp_int big;
    must(mp_init(&big));
    must(big_operators[op](operand_of(&x, a), operand_of(&y, b), &big));
    bool fits = mp_count_bits(&big) <= LIMIT_INT_BITS;
    if (fits)
        *result = int_of_mp(eval_heap(ev), &big);
    mp_clear(&big);
    return fits || eval_fail_limit(ev, "an int cannot have more than %d bits", LIMIT_INT_BITS);
}

static int digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    char lower = (char)(c | 0x20);
    return lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : INT32_MAX;
}

/* Takes a fitting prefix off the digits and returns their base, or 0 if they have none. */
static int settle_base(Str *digits, int base)
{
    if (digits->len < 2 || digits->ptr[0] != '0')
        return base ? base : 10;
    char letter = (char)(digits->ptr[1] | 0x20);
    int named = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
    if (!named || (base && base != named))
        return base;
    *digits = str_skip(*digits, 2);
    return named;
}

static IntParse parse_big(Heap *heap, Str digits, int base, bool negative, Value *result)
{
    mp_int big;
    must(mp_init(&big));
    bool fits = true;
    for (size_t i = 0; fits && i < digits.len; i++) {
        must(mp_mul_d(&big, (mp_digit)base, &big));
        must(mp_add_d(&big, (mp_digit)digit_value(digits.ptr[i]), &big));
        fits = mp_count_bits(&big) <= LIMIT_INT_BITS;
    }
    if (negative)
        must(mp_neg(&big, &big));
    if (fits)
        *result = int_of_mp(heap, &big);
    mp_clear(&big);
    return fits ? INT_PARSED : INT_TOO_LARGE;
}

IntParse int_parse(Heap *heap, Str text, int base, Value *result)
{
    bool negative = str_drop_prefix(&text, STR("-"));
    if (!negative)
        str_drop_prefix(&text, STR("+"));
    base = settle_base(&text, base);
    if (base == 0 || text.len == 0)
        return INT_MALFORMED;

    int64_t n = 0;
    bool overflow = false;
    for (size_t i = 0; i < text.len; i++) {
        int digit = digit_value(text.ptr[i]);
        if (digit >= base)
            return INT_MALFORMED;
        overflow |= __builtin_mul_overflow(n, base, &n) || __builtin_add_overflow(n, digit, &n);
    }
    if (overflow)
        return parse_big(heap, text, base, negative, result);
    *result = value_int64(heap, negative ? -n : n);
    return INT_PARSED;
}

bool int_of_text(Heap *heap, Str text, Value *n)
{
    return int_parse(heap, text, 10, n) == INT_PARSED || int_parse(heap, text, 0, n) == INT_PARSED;
}

static void int_repr(Value self, Buf *out)
{
    int_format(self, 10, out);
}

static bool int_truth(Value self)
{
    return !value_same(self, small_new(0));
}

static uint32_t int_hash(Value self)
{
    if (value_is_small(self))
        return small_hash(self);
    const BigInt *big = value_pointer(self);
    uint32_t hash = big->sign;
    for (int i = 0; i < big->used; i++)
        hash = hash_mix(hash, big->digits[i]);
    return hash;
}

static bool int_equal(Value self, Value other)
{
    return int_compare(self, other) == 0;
}

const Type int_type = {
    .name = "int",
    .repr = int_repr,
    .truth = int_truth,
    .hash = int_hash,
    .equal = int_equal,
    .compare = int_compare,
    .mask = T_INT,
};
