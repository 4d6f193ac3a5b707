#include "cc/support/strings.h"

#include "base/map.h"
#include "os/thread.h"

typedef struct {
    OsMutex lock;
    StrMap by_words;
    Value (*make)(ValueList strings);
} Pool;

static Value make_list(ValueList strings)
{
    return list_new(heap_frozen(), strings.items, strings.count);
}

static Value make_set(ValueList strings)
{
    return depset_new(heap_frozen(), ORDER_DEFAULT, strings.items, strings.count, NULL, 0);
}

static Pool lists = {.make = make_list}, sets = {.make = make_set};

static Value pool_get(Pool *pool, StrList words)
{
    ArenaMark scratch = scratch_begin(NULL);
    Buf key = {.arena = scratch.arena};
    for (size_t i = 0; i < words.count; i++) {
        uint32_t len = (uint32_t)words.items[i].len;
        buf_add_bytes(&key, &len, sizeof len);
        buf_add(&key, words.items[i]);
    }

    os_mutex_lock(&pool->lock);
    MapValue *place = str_map_find(&pool->by_words, buf_str(&key));
    if (!place) {
        ValueList strings = {0};
        for (size_t i = 0; i < words.count; i++)
            vec_push(scratch.arena, &strings, string_of_sym(sym_intern(words.items[i])));
        place = str_map_put(NULL, &pool->by_words, str_copy(arena_forever(), buf_str(&key)), NULL);
        place->number = pool->make(strings).bits;
    }
    Value shared = {place->number};
    os_mutex_unlock(&pool->lock);

    arena_release(scratch);
    return shared;
}

Value shared_list(StrList words)
{
    return words.count ? pool_get(&lists, words) : list_empty();
}

Value shared_set(StrList words)
{
    return words.count ? pool_get(&sets, words) : VALUE_UNSET;
}

bool set_is_small(Value depset)
{
    return depset_children(depset).count == 0 && depset_items(depset).count <= SMALL_SET &&
           depset_order(depset) != ORDER_TOPOLOGICAL;
}

/* False if the sets do not fit in one small one. */
static bool gather_small(Arena *arena, ValueList parts, StrList *words)
{
    for (size_t i = 0; i < parts.count; i++) {
        if (!set_is_small(parts.items[i]))
            return false;
        ValueSpan items = depset_items(parts.items[i]);
        for (size_t j = 0; j < items.count; j++) {
            Str word = string_str(items.items[j]);
            if (!str_list_has(*words, word))
                vec_push(arena, words, word);
        }
        if (words->count > SMALL_SET)
            return false;
    }
    return true;
}

Value string_sets_join(Heap *heap, ValueList all)
{
    ArenaMark scratch = scratch_begin(NULL);
    ValueList parts = {0};
    for (size_t i = 0; i < all.count; i++) {
        bool repeats = parts.count && value_same(vec_last(&parts), all.items[i]);
        if (!repeats && !depset_is_empty(all.items[i]))
            vec_push(scratch.arena, &parts, all.items[i]);
    }

    Value joined;
    StrList words = {0};
    if (parts.count == 1)
        joined = parts.items[0];
    else if (gather_small(scratch.arena, parts, &words))
        joined = shared_set(words);
    else
        joined = depset_new(heap, ORDER_DEFAULT, NULL, 0, parts.items, parts.count);
    arena_release(scratch);
    return joined;
}

void strings_append(Arena *arena, StrList *list, StrList more)
{
    for (size_t i = 0; i < more.count; i++)
        vec_push(arena, list, more.items[i]);
}
