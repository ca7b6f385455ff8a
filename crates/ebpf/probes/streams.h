// Copies the plaintext of connections that may carry model calls, and of no others.
#pragma once

#include "files.h"

enum { LARGEST_PIECE = 16384, MOST_PIECES = 1024 };

// A socket, or a TLS library's object.
struct handle {
    u32 pid;
    u32 is_tls;
    u64 value;
};

struct stream {
    u64 id;
    // Handles mean nothing after an exec, or to a later process of the same number.
    u64 life;
    // For each direction. Bytes that were not copied count too, which is how gaps show.
    u64 totals[2];
    // Where the last request began.
    u64 opened_at;
};

// The start of what is written.
struct start {
    u8 bytes[16];
};

MAP(streams, LRU_HASH, struct handle, struct stream);
// From a stream's id to how much of the sent bytes the tracer had seen when it lost interest.
MAP(muted, LRU_HASH, u64, u64);
// The processes that have opened a stream on a plain socket, by the kernel's own numbers.
MAP(plain_speakers, LRU_HASH, u32, u8);

INLINE u64 current_life(void) {
    struct task_struct *task = current_task();
    return READ(READ(task->group_leader)->start_boottime) + READ(task->self_exec_id);
}

INLINE struct stream *find_stream(struct handle *handle) {
    struct stream *stream = map_lookup(&streams, handle);
    return stream && stream->life == current_life() ? stream : 0;
}

INLINE struct stream *open_stream(struct who who, struct handle *handle) {
    struct stream fresh = {.id = boot_time() << 8 ^ handle->pid, .life = current_life()};
    if (map_update(&streams, handle, &fresh, 0))
        count_loss(who);
    return map_lookup(&streams, handle);
}

INLINE void close_stream(struct who who, struct handle *handle, enum direction closer) {
    struct stream *stream = find_stream(handle);
    if (!stream)
        return;
    struct close *event = begin(CLOSE, who, closer, sizeof *event);
    if (event) {
        event->stream = stream->id;
        event->totals[SENT] = stream->totals[SENT];
        event->totals[RECEIVED] = stream->totals[RECEIVED];
        send(event);
    }
    map_delete(&streams, handle);
}

INLINE int opens_request(struct start *start) {
    return starts_with(start->bytes, "POST ") || starts_with(start->bytes, "PRI * HTTP/2");
}

INLINE int is_muted(struct stream *stream) {
    u64 *seen = map_lookup(&muted, &stream->id);
    return seen && *seen > stream->opened_at;
}

// Bytes in a process's memory, and where they belong.
struct span {
    struct who who;
    u64 stream;
    u64 position;
    u64 address;
    u32 is_tls;
    enum direction direction;
};

INLINE void copy_piece(struct span *span, u64 length, const u64 room) {
    struct bytes *event = begin(BYTES, span->who, span->direction, sizeof *event + room);
    if (!event)
        return;
    event->stream = span->stream;
    event->position = span->position;
    event->length = length;
    event->is_tls = span->is_tls;
    if (read_user(event->bytes, at_most(length, room), span->address)) {
        ring_discard(event, NO_WAKEUP);
        count_loss(span->who);
        return;
    }
    span->who.agent ? send(event) : send_at_once(event);
}

// The ring takes only records whose size is a constant, so there are a few sizes.
SHARED int copy_bytes(u64 who, u64 stream, u64 position, u64 address, u64 shape) {
    u64 length = (u32)shape;
    struct span span = {unpack(who), stream, position, address, shape >> 33, shape >> 32 & 1};
    // The last eighth is kept for the lives of processes.
    if (eighths_of_ring_in_use() >= 7)
        count_loss(span.who);
    else if (length <= 256)
        copy_piece(&span, length, 256);
    else if (length <= 1024)
        copy_piece(&span, length, 1024);
    else if (length <= 4608)
        copy_piece(&span, length, 4608);
    else
        copy_piece(&span, length, LARGEST_PIECE);
    return 0;
}

// `shape` is the length, and above it the direction and whether it is TLS.
SHARED int copy_in_pieces(u64 who, u64 stream, u64 position, u64 address, u64 shape) {
    u64 length = (u32)shape, manner = shape >> 32 << 32;
#pragma nounroll
    for (u64 done = 0; done < (u64)MOST_PIECES * LARGEST_PIECE; done += LARGEST_PIECE) {
        if (done + LARGEST_PIECE >= length)
            return copy_bytes(who, stream, position + done, address + done, shape - done);
        copy_bytes(who, stream, position + done, address + done, manner | LARGEST_PIECE);
    }
    count_loss(unpack(who));
    return 0;
}

INLINE void pass(struct who who, struct stream *stream, u64 is_tls, enum direction direction,
                 u64 address, u32 length) {
    u64 *total = direction == SENT ? &stream->totals[SENT] : &stream->totals[RECEIVED];
    u64 position = *total, shape = is_tls << 33 | (u64)direction << 32 | length;
    *total += length;
    if (length && !is_muted(stream))
        copy_in_pieces(pack(who), stream->id, position, address, shape);
}
