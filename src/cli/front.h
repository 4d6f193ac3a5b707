/* The front half, ready for use: a graph with the loader, repositories, analysis and every
 * built-in rule. While it is open, the console's status counts its work. */
#ifndef THYME_CLI_FRONT_H
#define THYME_CLI_FRONT_H

#include "cli/invocation.h"
#include "load/load.h"
#include "os/thread.h"

/* A zeroed Front is closed. It must not move while it is open, and opens only once. */
typedef struct {
    Graph *graph;
    Task *root;
    Loader *loader;
    size_t packages_loaded, targets_configured; /* set by front_close */

    struct {
        OsThread thread;
        OsMutex lock;
        OsCond stop;
        bool is_running;
    } ticker;
    bool is_open, has_started;
} Front;

/* A loader with every built-in name. Reads nothing, and needs no workspace. */
Loader *front_new_loader(Task *root, const Options *options);

/* Takes the lock, and reads nothing yet. Does nothing if the front is open. */
MUST_USE bool front_open(Front *front, Invocation *inv, Diag *err);

/* Also reads the workspace's repositories, as must be done before any package is loaded. */
MUST_USE bool front_start(Front *front, Invocation *inv, Diag *err);

/* Ends the threads, also after a failure of the above, which is to be reported first. The graph can
 * then be sealed. */
void front_close(Front *front);

/* The package that relative target patterns start from. */
PackageId front_base_package(const Invocation *inv);

#endif
