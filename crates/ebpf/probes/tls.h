// The functions of OpenSSL and BoringSSL. Only the return says how many bytes a call has passed.
#pragma once

#include "arch.h"
#include "streams.h"

enum { HEADERS_FRAME = 1 };

struct call {
    struct who who;
    u64 object;
    u64 buffer;
    // Where the `_ex` functions put their count.
    u64 count;
    u64 direction;
};

// For each thread. One function that calls another counts once, as the inner replaces the outer.
MAP(calls, LRU_HASH, u64, struct call);

INLINE int enter(struct registers *registers, enum direction direction, u64 count) {
    struct call call = {admit(), ARGUMENT_1(registers), ARGUMENT_2(registers), count, direction};
    u64 thread = current_thread();
    if (call.who.agent)
        map_update(&calls, &thread, &call, 0);
    return 0;
}

SECTION("uprobe") int on_write(struct registers *registers) {
    return enter(registers, SENT, 0);
}

SECTION("uprobe") int on_write_ex(struct registers *registers) {
    return enter(registers, SENT, ARGUMENT_4(registers));
}

SECTION("uprobe") int on_read(struct registers *registers) {
    return enter(registers, RECEIVED, 0);
}

SECTION("uprobe") int on_read_ex(struct registers *registers) {
    return enter(registers, RECEIVED, ARGUMENT_4(registers));
}

// How a request starts on an HTTP/2 connection that is older than the probes.
INLINE int opens_with_headers(struct start *start, u64 length) {
    u8 *frame = start->bytes;
    u64 size = frame[0] << 16 | frame[1] << 8 | frame[2];
    int is_clients_stream = !frame[5] && frame[8] & 1;
    return frame[3] == HEADERS_FRAME && is_clients_stream && size && size + 9 <= length;
}

INLINE struct stream *stream_for_write(struct call *call, struct handle *handle, u64 length) {
    struct start start = {};
    read_user(&start, at_most(length, sizeof start), call->buffer);
    struct stream *stream = find_stream(handle);
    if (!stream && (opens_request(&start) || opens_with_headers(&start, length)))
        return open_stream(call->who, handle);
    if (stream && opens_request(&start))
        stream->opened_at = stream->totals[SENT];
    // No model call, but it confirms that these are the right functions.
    if (!stream && (starts_with(start.bytes, "GET /") || starts_with(start.bytes, "HEAD /"))) {
        struct header *event = begin(HEARD, call->who, 0, sizeof *event);
        if (event)
            send(event);
    }
    return stream;
}

SECTION("uretprobe") int on_return(struct registers *registers) {
    u64 thread = current_thread();
    struct call *pending = map_lookup(&calls, &thread);
    if (!pending)
        return 0;
    struct call call = *pending;
    map_delete(&calls, &thread);

    int result = (int)RESULT(registers);
    if (result <= 0)
        return 0;
    u64 length = result;
    if (call.count)
        read_user(&length, sizeof length, call.count);
    struct handle handle = {call.who.pid, 1, call.object};
    int is_write = call.direction == SENT;
    struct stream *stream =
        is_write ? stream_for_write(&call, &handle, length) : find_stream(&handle);
    if (stream)
        pass(call.who, stream, 1, is_write ? SENT : RECEIVED, call.buffer, length);
    return 0;
}

SECTION("uprobe") int on_free(struct registers *registers) {
    struct who who = admit();
    struct handle handle = {who.pid, 1, ARGUMENT_1(registers)};
    if (who.agent)
        close_stream(who, &handle, SENT);
    return 0;
}
