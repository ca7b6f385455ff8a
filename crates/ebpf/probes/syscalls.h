// One probe on the return from every system call: not all kernels have kprobes or tracefs.
#pragma once

#include "arch.h"
#include "sockets.h"

enum { IN_PROGRESS = -115, CONNECTION_RESET = -104, PEEK = 2, LIST_IN_MESSAGE = 16 };

enum effect { NONE, SENDS, RECEIVES, OPENS, RENAMES, CONNECTS, CLOSES };

INLINE enum effect effect_of(struct registers *registers, long result) {
    int has_bytes_or_end = result >= 0 || result == CONNECTION_RESET;
    switch (SYSCALL(registers)) {
    case SYS_WRITE:
    case SYS_WRITEV:
    case SYS_SENDTO:
    case SYS_SENDMSG:
        return result > 0 ? SENDS : NONE;
    case SYS_READ:
    case SYS_READV:
        return has_bytes_or_end && ARGUMENT_3(registers) ? RECEIVES : NONE;
    case SYS_RECVFROM:
        return has_bytes_or_end && !(SYSCALL_ARGUMENT_4(registers) & PEEK) ? RECEIVES : NONE;
    case SYS_RECVMSG:
        return has_bytes_or_end && !(ARGUMENT_3(registers) & PEEK) ? RECEIVES : NONE;
    case SYS_OPEN:
    case SYS_CREAT:
    case SYS_OPENAT:
    case SYS_OPENAT2:
        return result >= 0 ? OPENS : NONE;
    case SYS_RENAME:
    case SYS_RENAMEAT:
    case SYS_RENAMEAT2:
        return result == 0 ? RENAMES : NONE;
    case SYS_CONNECT:
        return result == 0 || result == IN_PROGRESS ? CONNECTS : NONE;
    case SYS_CLOSE:
        return result == 0 ? CLOSES : NONE;
    default:
        return NONE;
    }
}

INLINE struct transfer transfer_of(struct registers *registers, long result) {
    u64 call = SYSCALL(registers), address = ARGUMENT_2(registers);
    int is_message = call == SYS_SENDMSG || call == SYS_RECVMSG;
    if (is_message)
        read_user(&address, sizeof address, address + LIST_IN_MESSAGE);
    return (struct transfer){
        .fd = SYSCALL_ARGUMENT_1(registers),
        .is_list = is_message || call == SYS_WRITEV || call == SYS_READV,
        .address = address,
        .length = result > 0 ? result : 0,
    };
}

SECTION("tp_btf/sys_exit") int on_syscall(u64 *arguments) {
    struct registers *registers = (void *)arguments[0];
    long result = (long)arguments[1];
    enum effect effect = effect_of(registers, result);
    if (effect == NONE || IS_32_BIT(registers))
        return 0;
    // Reads and closes are most calls, and finding out whose they are is most of the cost.
    if ((effect == RECEIVES || effect == CLOSES) && !may_have_plain_stream())
        return 0;
    struct who who = admit();
    if (!who.pid)
        return 0;

    struct transfer transfer = transfer_of(registers, result);
    if (effect == SENDS)
        sent(who, &transfer);
    else if (effect == RECEIVES)
        received(who, &transfer);
    else if (effect == CLOSES)
        closed(who, transfer.fd);
    else if (!who.agent)
        return 0;
    else if (effect == OPENS)
        opened(who, result);
    else if (effect == CONNECTS)
        connected(who, transfer.fd);
    else if (SYSCALL(registers) == SYS_RENAME)
        renamed(who, CURRENT_FOLDER, ARGUMENT_2(registers));
    else
        renamed(who, (int)ARGUMENT_3(registers), SYSCALL_ARGUMENT_4(registers));
    return 0;
}
