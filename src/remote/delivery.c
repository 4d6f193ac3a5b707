#include "remote/delivery.h"

#include "base/fs.h"
#include "base/map.h"
#include "base/path.h"
#include "os/traits.h"
#include "remote/capture.h"

enum { READ_ONLY = 0555, MOST_OUTPUT_SHOWN = 1 << 20 };

typedef struct {
    Str path; /* from the execution root */
    Blob *listing;
} Folder;

typedef struct {
    Str path, text;
} Link;

typedef struct {
    Ask ask; /* first, so that a step leads back here */
    Ask *outer;
    Store *store;
    Job *job;
    const PbActionResult *result;
    DeliveryTerms terms;

    StrMap outputs; /* path to its index in Spawn.outputs */
    bool *is_given;
    Blob **files_by_output;
    Blob *printed[2];
    VEC(Folder) folders;
    VEC(Link) links;
    StrList made_folders; /* absolute */
    Blobs wanted;
    size_t entry_count;
} Delivery;

static bool refuse(Delivery *delivery, const char *what, Str path)
{
    return ask_fail(&delivery->ask, FAULT_DAMAGED, "the result is refused: %s '" STR_FMT "'", what,
                    STR_ARG(str_prefix(path, MIN(path.len, 200))));
}

static bool fail_locally(Delivery *delivery, const Diag *err)
{
    return ask_fail(&delivery->ask, FAULT_LOCAL, STR_FMT, STR_ARG(err->message));
}

/* Without a path it is for memory. */
static Blob *want(Delivery *delivery, const PbDigest *digest, Str path)
{
    Arena *arena = delivery->ask.arena;
    Blob *blob = ARENA_NEW(arena, Blob);
    if (!pb_digest_read(digest, &blob->digest)) {
        refuse(delivery, "it has a malformed digest for",
               path.len ? path : STR("a listing or log"));
        return NULL;
    }
    if (path.len)
        blob->path = site_path(arena, delivery->job->site, path);
    vec_push(arena, &delivery->wanted, blob);
    return blob;
}

static void fetch_wanted(Delivery *delivery, void (*then)(Ask *ask))
{
    Ask *ask = &delivery->ask;
    Blobs blobs = {0};
    ask_begin(ask, then);
    for (size_t i = 0; i < delivery->wanted.count; i++) {
        Blob *blob = delivery->wanted.items[i];
        if (blob->digest.size)
            vec_push(ask->arena, &blobs, blob);
        else
            blob_fill(blob, ask, STR(""));
    }
    delivery->wanted = (Blobs){0};
    delivery->store->get_blobs(delivery->store, ask, blobs);
    ask_release(ask);
}

static bool claim(Delivery *delivery, PbText path, size_t *index)
{
    const MapValue *found = str_map_find(&delivery->outputs, pb_str(path));
    if (!found)
        return refuse(delivery, "the action has no output", pb_str(path));
    *index = found->number;
    if (delivery->is_given[*index])
        return refuse(delivery, "it names twice the output", pb_str(path));
    return delivery->is_given[*index] = true;
}

static bool add_link(Delivery *delivery, Str path, Str text, bool is_declared)
{
    Arena *arena = delivery->ask.arena;
    if (str_find_char(text, '\0') != STR_NPOS ||
        (!is_declared && !link_stays_inside(arena, path, text)))
        return refuse(delivery, "a link leads outside the output tree from", path);
    vec_push(arena, &delivery->links, (Link){path, str_copy(arena, text)});
    return true;
}

static bool read_links(Delivery *delivery, PbPair *const *links, size_t count)
{
    for (size_t i = 0, index = 0; i < count; i++) {
        if (!claim(delivery, links[i]->name, &index))
            return false;
        const SpawnOutput *output = &delivery->job->spawn.outputs.items[index];
        if (!add_link(delivery, output->path, pb_str(links[i]->value), output->is_link))
            return false;
    }
    return true;
}

/* A server may give links in both the old lists and the new one. */
static bool read_all_links(Delivery *delivery)
{
    const PbActionResult *result = delivery->result;
    if (result->links_count)
        return read_links(delivery, result->links, result->links_count);
    return read_links(delivery, result->file_links, result->file_links_count) &&
           read_links(delivery, result->directory_links, result->directory_links_count);
}

static bool read_file(Delivery *delivery, const PbFile *file)
{
    size_t index = 0;
    if (!claim(delivery, file->name, &index))
        return false;
    const SpawnOutput *output = &delivery->job->spawn.outputs.items[index];
    Blob *blob = want(delivery, file->digest, output->path);
    if (!blob)
        return false;
    blob->is_remote = output->may_stay_remote && delivery->terms.may_leave && blob->digest.size &&
                      delivery->result->exit_code == 0 && !delivery->links.count;
    delivery->wanted.count -= blob->is_remote;
    delivery->files_by_output[index] = blob;
    return true;
}

static bool read_outputs(Delivery *delivery)
{
    const PbActionResult *result = delivery->result;
    const Spawn *spawn = &delivery->job->spawn;
    if (!read_all_links(delivery))
        return false;
    for (size_t i = 0; i < result->files_count; i++)
        if (!read_file(delivery, result->files[i]))
            return false;
    for (size_t i = 0, index = 0; i < result->directories_count; i++) {
        Folder folder = {pb_str(result->directories[i]->path)};
        if (!claim(delivery, result->directories[i]->path, &index) ||
            !(folder.listing = want(delivery, result->directories[i]->tree, STR(""))))
            return false;
        vec_push(delivery->ask.arena, &delivery->folders, folder);
    }

    /* Only a test may leave outputs out, and an entry that was emptied must not pass for one. */
    bool is_empty = !result->files_count && !result->directories_count;
    for (size_t i = 0; delivery->terms.from_cache && i < spawn->outputs.count; i++)
        if (!delivery->is_given[i] && (!spawn->log.len || is_empty))
            return refuse(delivery, "it lacks the output", spawn->outputs.items[i].path);
    return true;
}

static bool read_printed(Delivery *delivery, size_t stream, PbText raw, const PbDigest *digest)
{
    delivery->printed[stream] = raw.len || !digest || !digest->size
                                    ? blob_of_bytes(delivery->ask.arena, pb_str(raw))
                                    : want(delivery, digest, STR(""));
    return delivery->printed[stream] != NULL;
}

typedef struct {
    Delivery *delivery;
    StrMap folders; /* the bytes of a Digest to a PbText */
} Unpacker;

/* `names` has those that the folder has given so far. */
static bool name_child(Delivery *delivery, Str folder, PbText text, StrMap *names, Str *path)
{
    Str name = pb_str(text);
    *path = str_format(delivery->ask.arena, STR_FMT "/" STR_FMT, STR_ARG(folder), STR_ARG(name));
    bool is_plain =
        name.len && !str_is(name, ".") && !str_is(name, "..") &&
        strcspn(path->ptr + folder.len + 1, os_traits.takes_backslashes ? "/\\:" : "/") == name.len;
    if (!is_plain)
        return refuse(delivery, "a name leads outside its folder in", *path);
    if (path->len >= OS_PATH_MAX || ++delivery->entry_count > MOST_RESULT_ENTRIES)
        return refuse(delivery, "there are too many or too deep entries at", *path);
    return str_map_add(delivery->ask.arena, names, name) ||
           refuse(delivery, "it names twice the entry", *path);
}

static bool unpack_folder(Unpacker *unpacker, Str path, PbText encoded);

static bool unpack_child(Unpacker *unpacker, Str path, const PbDigest *message)
{
    Digest digest;
    bool is_read = pb_digest_read(message, &digest);
    const MapValue *child =
        is_read ? str_map_find(&unpacker->folders, (Str){(const char *)&digest, sizeof digest})
                : NULL;
    if (!child && (!is_read || digest.size))
        return refuse(unpacker->delivery, "its listing lacks the folder", path);
    return unpack_folder(unpacker, path, child ? *(const PbText *)child->constant : (PbText){0});
}

/* The length of a path bounds the recursion. */
static bool unpack_folder(Unpacker *unpacker, Str path, PbText encoded)
{
    Delivery *delivery = unpacker->delivery;
    Arena *arena = delivery->ask.arena;
    const PbDirectory *folder = PB_DECODE(arena, Directory, pb_str(encoded));
    if (!folder)
        return refuse(delivery, "its listing cannot be read at", path);
    Str absolute = site_path(arena, delivery->job->site, path), child;
    Diag err;
    if (!fs_make_dirs(absolute, &err))
        return fail_locally(delivery, &err);
    vec_push(arena, &delivery->made_folders, absolute);

    StrMap names = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < folder->files_count; i++)
        ok = name_child(delivery, path, folder->files[i]->name, &names, &child) &&
             want(delivery, folder->files[i]->digest, child);
    for (size_t i = 0; ok && i < folder->links_count; i++)
        ok = name_child(delivery, path, folder->links[i]->name, &names, &child) &&
             add_link(delivery, child, pb_str(folder->links[i]->value), false);
    for (size_t i = 0; ok && i < folder->directories_count; i++)
        ok = name_child(delivery, path, folder->directories[i]->name, &names, &child) &&
             unpack_child(unpacker, child, folder->directories[i]->digest);
    return ok;
}

static bool unpack_tree(Delivery *delivery, const Folder *top)
{
    Arena *arena = delivery->ask.arena;
    const PbTree *tree = PB_DECODE(arena, Tree, top->listing->bytes);
    if (!tree)
        return refuse(delivery, "its listing cannot be read at", top->path);
    Unpacker unpacker = {delivery};
    for (size_t i = 0; i < tree->children_count; i++) {
        Digest *digest = ARENA_NEW(arena, Digest);
        *digest = digest_of(pb_str(tree->children[i]));
        str_map_put(arena, &unpacker.folders, (Str){(const char *)digest, sizeof *digest}, NULL)
            ->constant = &tree->children[i];
    }
    return unpack_folder(&unpacker, top->path, tree->root_count ? tree->root[0] : (PbText){0});
}

static bool make_links(Delivery *delivery)
{
    const Job *job = delivery->job;
    Diag err;
    for (size_t i = 0; delivery->links.count && i < job->spawn.staged.count; i++)
        if (job->spawn.staged.items[i].is_remote)
            return ask_fail(&delivery->ask, FAULT_LOST, "a link may lead to an input");
    for (size_t i = 0; i < delivery->links.count; i++) {
        const Link *link = &delivery->links.items[i];
        if (!fs_link_symbolic(link->text, site_path(delivery->ask.arena, job->site, link->path),
                              &err))
            return fail_locally(delivery, &err);
    }
    return true;
}

static bool pass_on_printed(Delivery *delivery)
{
    Job *job = delivery->job;
    const Str parts[] = {delivery->printed[0]->bytes, delivery->printed[1]->bytes};
    Diag err;
    if (job->spawn.log.len)
        return fs_write_derived(site_path(&job->arena, job->site, job->spawn.log), parts, 2,
                                &err) ||
               fail_locally(delivery, &err);
    job->result.output = str_concat(&job->arena, parts[0], parts[1]);
    if (!job->spawn.needs_whole_output)
        job->result.output.len = MIN(job->result.output.len, MOST_OUTPUT_SHOWN);
    return true;
}

static uint32_t duration_ms(const PbMetadata *metadata)
{
    if (!metadata || !metadata->started || !metadata->completed)
        return 0;
    double ms = ((double)metadata->completed->seconds - (double)metadata->started->seconds) * 1e3 +
                ((double)metadata->completed->nanos - metadata->started->nanos) / 1e6;
    return ms > 0 && ms < UINT32_MAX ? (uint32_t)ms : 0;
}

/* The digests are known, so nothing needs hashing again. */
static void fill_result(Delivery *delivery)
{
    Job *job = delivery->job;
    job->result.exit_code = delivery->result->exit_code;
    job->result.duration_ms = duration_ms(delivery->result->metadata);
    job->result.outputs = ARENA_ARRAY(&job->arena, FileState, job->spawn.outputs.count);
    for (size_t i = 0; i < job->spawn.outputs.count; i++) {
        const Blob *blob = delivery->files_by_output[i];
        if (blob)
            job->result.outputs[i] = blob->is_remote
                                         ? file_state_of_remote(&blob->digest)
                                         : file_state_of_output(blob->path, &blob->digest);
    }
    for (size_t i = 0; job->spawn.read_only_outputs && i < delivery->made_folders.count; i++)
        os_set_mode(OS_CWD, delivery->made_folders.items[i].ptr, READ_ONLY);
}

static void remove_outputs(const Delivery *delivery)
{
    Job *job = delivery->job;
    Diag ignored; /* the next strategy will meet the same fault */
    for (size_t i = 0; i < job->spawn.outputs.count; i++)
        if (delivery->is_given[i])
            (void)!fs_remove(site_path(&job->arena, job->site, job->spawn.outputs.items[i].path),
                             &ignored);
}

static void finish(Ask *ask)
{
    Delivery *delivery = (Delivery *)ask;
    if (!ask->fault && make_links(delivery) && pass_on_printed(delivery)) {
        fill_result(delivery);
    } else {
        remove_outputs(delivery);
        ask_fail(delivery->outer, ask->fault, STR_FMT, STR_ARG(ask->reason));
    }
    ask_release(delivery->outer);
}

static void fill_folders(Ask *ask)
{
    Delivery *delivery = (Delivery *)ask;
    for (size_t i = 0; !ask->fault && i < delivery->folders.count; i++)
        unpack_tree(delivery, &delivery->folders.items[i]);
    if (ask->fault)
        finish(ask);
    else
        fetch_wanted(delivery, finish);
}

void deliver(Store *store, Ask *ask, Job *job, const PbActionResult *result, DeliveryTerms terms)
{
    Arena *arena = ask->arena;
    size_t count = job->spawn.outputs.count;
    Delivery *delivery = ARENA_NEW(arena, Delivery);
    *delivery = (Delivery){*ask,
                           ask,
                           store,
                           job,
                           result,
                           terms,
                           .is_given = ARENA_ARRAY(arena, bool, count),
                           .files_by_output = ARENA_ARRAY(arena, Blob *, count)};
    delivery->ask.holds = 0;
    ask_hold(ask);
    job->result = (SpawnResult){.root = job->site->root};
    for (size_t i = 0; i < count; i++)
        if (job->spawn.outputs.items[i].kind != OUTPUT_SCRATCH)
            str_map_put(arena, &delivery->outputs, job->spawn.outputs.items[i].path, NULL)->number =
                i;

    if (read_outputs(delivery) &&
        read_printed(delivery, 0, result->stdout_raw, result->stdout_digest) &&
        read_printed(delivery, 1, result->stderr_raw, result->stderr_digest))
        fetch_wanted(delivery, fill_folders);
    else
        finish(&delivery->ask);
}
