/* Spelling hints. */
#include "base/diag.h"

/* Longer names get no hint, which bounds the quadratic comparison. */
enum { LONGEST_NAME = 255 };

static bool same_letter(char a, char b)
{
    bool is_letter = (a | 0x20) >= 'a' && (a | 0x20) <= 'z';
    return a == b || (is_letter && (a ^ b) == 0x20);
}

/* The insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
 * Case is free. */
static size_t edit_distance(Str a, Str b)
{
    uint16_t rows[3][LONGEST_NAME + 1] = {0};
    for (size_t j = 0; j <= b.len; j++)
        rows[0][j] = (uint16_t)j;
    for (size_t i = 1; i <= a.len; i++) {
        uint16_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = (uint16_t)i;
        for (size_t j = 1; j <= b.len; j++) {
            int best = above[j - 1] + !same_letter(a.ptr[i - 1], b.ptr[j - 1]);
            best = MIN(best, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a.ptr[i - 1] == b.ptr[j - 2] && a.ptr[i - 2] == b.ptr[j - 1])
                best = MIN(best, two_above[j - 2] + 1);
            row[j] = (uint16_t)best;
        }
    }
    return rows[a.len % 3][b.len];
}

Str nearest_name(Str typo, StrList names)
{
    Str best = {0};
    size_t limit = MIN((typo.len + 1) / 3, 5);
    for (size_t i = 0; i < names.count && typo.len <= LONGEST_NAME; i++) {
        Str name = names.items[i];
        if (name.len > LONGEST_NAME || name.len > typo.len + limit || typo.len > name.len + limit ||
            str_equal(name, typo))
            continue;
        /* A tie goes to the first in the alphabet, since callers' orders vary between runs. */
        size_t distance = edit_distance(typo, name);
        if (distance < limit || (distance == limit && (!best.len || str_compare(name, best) < 0))) {
            best = name;
            limit = distance;
        }
    }
    return best;
}
