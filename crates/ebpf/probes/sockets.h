// TCP connections: where they lead, which host TLS asks for, and plain HTTP.
#pragma once

#include "streams.h"

enum { STREAM_SOCKET = 1, INET = 2, INET6 = 10, MOST_BUFFERS = 256 };
enum { TLS_HANDSHAKE = 0x16, TLS_MAJOR = 3, CLIENT_HELLO = 1 };

struct buffer {
    u64 address;
    u64 length;
};

// What a system call has sent or received: `length` bytes at `address`, or in a list of buffers
// that is there.
struct transfer {
    u32 fd;
    u32 is_list;
    u64 address;
    u64 length;
};

// False for anything but a TCP socket.
INLINE int find_peer(u32 fd, struct peer *peer) {
    struct file *file = file_of(fd);
    struct socket *socket = READ(file->private_data);
    if (type_of(file) != SOCKET_FILE || READ(socket->type) != STREAM_SOCKET)
        return 0;
    struct sock_common *common = (void *)READ(socket->sk);
    u16 family = READ(common->skc_family);
    *peer = (struct peer){.port = __builtin_bswap16(READ(common->skc_dport))};
    if (family == INET) {
        read_kernel(peer->address, 4, &common->skc_daddr);
    } else if (family == INET6 && EXISTS(common->skc_v6_daddr)) {
        read_kernel(peer->address, 16, &common->skc_v6_daddr);
        peer->is_v6 = 1;
    }
    return family == INET || peer->is_v6;
}

INLINE int may_have_plain_stream(void) {
    u32 process = current_thread() >> 32;
    return map_lookup(&plain_speakers, &process) != 0;
}

INLINE struct stream *open_plain_stream(struct who who, struct handle *handle) {
    u32 process = current_thread() >> 32;
    u8 nothing = 0;
    if (map_update(&plain_speakers, &process, &nothing, 0))
        count_loss(who);
    return open_stream(who, handle);
}

INLINE void closed(struct who who, u32 fd) {
    close_stream(who, &(struct handle){who.pid, 0, fd}, SENT);
}

INLINE void connected(struct who who, u32 fd) {
    struct peer peer;
    struct connect *event = find_peer(fd, &peer) ? begin(CONNECT, who, fd, sizeof *event) : 0;
    if (!event)
        return;
    event->peer = peer;
    send_at_once(event);
}

INLINE void greeted(struct who who, u32 fd, struct buffer *first) {
    struct peer peer;
    struct hello *event = find_peer(fd, &peer) ? begin(HELLO, who, fd, sizeof *event) : 0;
    if (!event)
        return;
    event->peer = peer;
    event->length = first->length;
    read_user(event->bytes, at_most(first->length, LONGEST_HELLO), first->address);
    send_at_once(event);
}

INLINE void pass_all(struct who who, struct stream *stream, enum direction direction,
                     struct transfer *transfer) {
    if (!transfer->is_list) {
        pass(who, stream, 0, direction, transfer->address, transfer->length);
        return;
    }
    // Kept in the map, where the verifier does not follow each of its values.
    volatile u64 *total = direction == SENT ? &stream->totals[SENT] : &stream->totals[RECEIVED];
    u64 end = *total + transfer->length;
#pragma nounroll
    for (u64 index = 0; index < MOST_BUFFERS && *total < end; index++) {
        struct buffer buffer;
        if (read_user(&buffer, sizeof buffer, transfer->address + index * sizeof buffer))
            break;
        u64 left = end - *total;
        pass(who, stream, 0, direction, buffer.address,
             buffer.length < left ? buffer.length : left);
    }
    if (*total != end)
        count_loss(who);
    *total = end;
}

INLINE void sent(struct who who, struct transfer *transfer) {
    struct buffer first = {transfer->address, transfer->length};
    if (transfer->is_list)
        read_user(&first, sizeof first, transfer->address);
    struct start start = {};
    read_user(&start, at_most(first.length, sizeof start), first.address);

    struct handle handle = {who.pid, 0, transfer->fd};
    struct stream *stream = find_stream(&handle);
    struct peer peer;
    u8 *record = start.bytes;
    if (opens_request(&start)) {
        if (!stream && find_peer(transfer->fd, &peer))
            stream = open_plain_stream(who, &handle);
        if (stream)
            stream->opened_at = stream->totals[SENT];
    } else if (record[0] == TLS_HANDSHAKE && record[1] == TLS_MAJOR && record[5] == CLIENT_HELLO) {
        greeted(who, transfer->fd, &first);
    }
    if (stream)
        pass_all(who, stream, SENT, transfer);
}

INLINE void received(struct who who, struct transfer *transfer) {
    struct handle handle = {who.pid, 0, transfer->fd};
    struct stream *stream = find_stream(&handle);
    if (stream && transfer->length)
        pass_all(who, stream, RECEIVED, transfer);
    else if (stream)
        close_stream(who, &handle, RECEIVED);
}
