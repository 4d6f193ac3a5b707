/* A keeper is a small process, started from this same program, that runs commands for it one at a
 * time. It adopts all that a command leaves behind and kills it, and does the same when its
 * socket closes, which is how a command ends even after `kill -9` of its owner. Since a keeper
 * has no heap to speak of, starting a command is cheap and its peak memory is its own.
 *
 * On the socket, in this order:
 *
 * 1. The owner sends KEEPER_RUN with its KeeperFiles, then `size` bytes of strings that end in NUL:
 *    the folder, the input, the arguments, the variables, and the folders of the isolation, each
 *    after a `w` if it is writable and an `r` if not.
 * 2. The keeper sends an int: 0, or the errno that kept the command from starting, which ends it.
 * 3. The owner may send KEEPER_STOP and KEEPER_KILL, which are ignored if they come late.
 * 4. The keeper sends an OsExit, once the whole tree is gone. */
#ifndef THYME_OS_POSIX_KEEPER_H
#define THYME_OS_POSIX_KEEPER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef enum { KEEPER_RUN, KEEPER_STOP, KEEPER_KILL } KeeperVerb;

typedef struct {
    uint32_t verb; /* KeeperVerb */
    uint32_t arg_count, env_count, folder_count;
    uint32_t is_isolated, blocks_network, starts_afresh;
    uint32_t size;
} KeeperOrder;

typedef struct {
    int out, err;
    int lock; /* stays open until the whole tree is gone; -1 if there is none */
} KeeperFiles;

/* Returns 0 or an errno. */
int keeper_start(pid_t *pid, int *channel);

/* These move all the bytes, or return false because the other side is gone. `files` may be NULL. */
bool keeper_send(int channel, const void *bytes, size_t size, const KeeperFiles *files);
bool keeper_receive(int channel, void *into, size_t size, KeeperFiles *files);

#endif
