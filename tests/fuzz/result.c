/* An ActionResult, turned into outputs. Nothing outside the execution root may change. The input is
 *
 *     u16 size | ActionResult | the Tree that any digest of a listing leads to */
#include "base/path.h"
#include "fuzz.h"
#include "remote/delivery.h"

typedef struct {
    Store store;
    Str root, tree;
} OpenStore;

/* Checks no digest, as a fuzzer cannot meet one. */
static void get_blobs(Store *store, Ask *ask, Blobs blobs)
{
    const OpenStore *open = (OpenStore *)store;
    for (size_t i = 0; i < blobs.count; i++) {
        Blob *blob = blobs.items[i];
        blob->bytes = open->tree;
        assert(!blob->path.len ||
               path_is_under(path_normalize(ask->arena, blob->path), open->root, NULL));
        if (blob->path.len && !fs_write(blob->path, STR("content"), 0444, &(Diag){0}))
            ask_fail(ask, FAULT_LOCAL, "cannot write");
    }
}

static void do_nothing(UNUSED Ask *ask)
{
}

void fuzz_result(Arena *arena, Str input)
{
    size_t size = fuzz_take(&input, 2);
    size = MIN(size, input.len);
    const PbActionResult *result = PB_DECODE(arena, ActionResult, str_prefix(input, size));
    if (!result || !fuzz_stays_near(input))
        return;

    Site site = {.root = str_concat(arena, fuzz_dir(), STR("/root"))};
    bool is_made = fs_make_dirs(path_join(arena, site.root, STR("o")), &(Diag){0});
    assert(is_made);
    SpawnOutput outputs[] = {{STR("o/f")},
                             {STR("o/d"), OUTPUT_DIR},
                             {STR("o/l"), .is_link = true},
                             {STR("o/r"), .may_stay_remote = true}};
    Job job = {&site, .spawn.outputs = {outputs, ARRAY_LEN(outputs)}};
    OpenStore open = {{.get_blobs = get_blobs}, site.root, str_skip(input, size)};
    Lane lane = {0};
    Ask ask = {&lane, arena};
    ask_begin(&ask, do_nothing);
    deliver(&open.store, &ask, &job, result, (DeliveryTerms){.may_leave = true});
    ask_release(&ask);
    assert(ask.holds == 0);

    Listing left;
    bool is_listed = fs_list(arena, path_join(arena, site.root, STR("o")), &left, &(Diag){0});
    assert(is_listed && left.count <= (ask.fault ? 0 : ARRAY_LEN(outputs)));
    fuzz_touch(job.result.output);
    arena_free(&job.arena);
    fuzz_remove_only(arena, "root");
}
