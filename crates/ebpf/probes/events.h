// What the probes tell the tracer. `src/kernel/layout.rs` has the same structures.
#pragma once

#include "reach.h"

enum kind { FORK, EXEC, EXIT, WRITE, LIBRARY, CONNECT, HELLO, BYTES, CLOSE, HEARD };
enum direction { SENT, RECEIVED };
enum { LONGEST_PATH = 1024, LONGEST_NAME = 256, LONGEST_COMMAND = 8192, LONGEST_HELLO = 4096 };

struct header {
    u64 at;
    u32 kind;
    struct who who;
    // The child, whether the program is large, the status of an exit, the socket or the direction.
    u32 value;
};

// The names from the last to the first, each ending in a zero.
struct names {
    u32 length;
    u32 is_whole;
    u8 text[LONGEST_PATH + LONGEST_NAME];
};

struct fork {
    struct header header;
    u64 started_at;
};

struct exec {
    struct header header;
    struct names program;
    struct names folder;
    u64 command_length;
    u8 command[LONGEST_COMMAND];
};

struct exit {
    struct header header;
    u64 cpu_ns;
    u64 peak_pages;
    u64 is_out_of_memory;
};

// The path is `rest`, as seen from `base`.
struct file_event {
    struct header header;
    struct names base;
    u8 rest[LONGEST_PATH];
};

struct peer {
    u8 address[16];
    u16 port;
    u16 is_v6;
    u32 unused;
};

struct connect {
    struct header header;
    struct peer peer;
};

struct hello {
    struct header header;
    struct peer peer;
    u64 length;
    u8 bytes[LONGEST_HELLO];
};

struct bytes {
    struct header header;
    u64 stream;
    u64 position;
    u32 length;
    u32 is_tls;
    u8 bytes[];
};

// The direction is that of the side which closed.
struct close {
    struct header header;
    u64 stream;
    u64 totals[2];
};

struct {
    int (*type)[RING_BUFFER];
    int (*max_entries)[1];
} events SECTION(".maps");

// For each agent.
MAP(lost, HASH, u32, u64);

INLINE void count_loss(struct who who) {
    u64 *count = map_lookup(&lost, &who.agent);
    if (count)
        __sync_fetch_and_add(count, 1);
}

INLINE u64 eighths_of_ring_in_use(void) {
    return ring_query(&events, RING_BACKLOG) * 8 / ring_query(&events, RING_SIZE);
}

INLINE void *begin(enum kind kind, struct who who, u32 value, u64 size) {
    struct header *header = ring_reserve(&events, size, 0);
    if (!header) {
        count_loss(who);
        return 0;
    }
    *header = (struct header){.at = boot_time(), .kind = kind, .who = who, .value = value};
    return header;
}

// Waking the tracer costs more than all the rest, so most events wait until it looks by itself.
INLINE void send(void *event) {
    ring_submit(event, eighths_of_ring_in_use() ? FORCE_WAKEUP : NO_WAKEUP);
}

// For what may be followed by TLS traffic at any moment.
INLINE void send_at_once(void *event) {
    ring_submit(event, FORCE_WAKEUP);
}
