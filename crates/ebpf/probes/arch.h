// Registers and system calls. Both are ABI, and so the same in every kernel.
#pragma once

#include "bpf.h"

#if defined(ARCH_x86_64)

struct registers {
    u64 r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di, orig_ax, ip;
    u16 cs;
};

#define ARGUMENT_1(registers) ((registers)->di)
#define ARGUMENT_2(registers) ((registers)->si)
#define ARGUMENT_3(registers) ((registers)->dx)
#define ARGUMENT_4(registers) ((registers)->cx)
#define RESULT(registers) ((registers)->ax)
#define SYSCALL(registers) ((registers)->orig_ax)
#define SYSCALL_ARGUMENT_1(registers) ((registers)->di)
#define SYSCALL_ARGUMENT_4(registers) ((registers)->r10)
#define IS_32_BIT(registers) ((registers)->cs != 0x33)
#define CALL(x86_64, aarch64) (x86_64)

#elif defined(ARCH_aarch64)

struct registers {
    u64 x[31], sp, pc, pstate, orig_x0;
    int syscallno;
};

#define ARGUMENT_1(registers) ((registers)->x[0])
#define ARGUMENT_2(registers) ((registers)->x[1])
#define ARGUMENT_3(registers) ((registers)->x[2])
#define ARGUMENT_4(registers) ((registers)->x[3])
#define RESULT(registers) ((registers)->x[0])
#define SYSCALL(registers) ((registers)->syscallno)
#define SYSCALL_ARGUMENT_1(registers) ((registers)->orig_x0)
#define SYSCALL_ARGUMENT_4(registers) ((registers)->x[3])
#define IS_32_BIT(registers) ((registers)->pstate & 0x10)
#define CALL(x86_64, aarch64) (aarch64)

#endif

// arm64 lacks three of them, which get numbers that no call has.
enum syscall {
    SYS_READ = CALL(0, 63),
    SYS_WRITE = CALL(1, 64),
    SYS_OPEN = CALL(2, 10001),
    SYS_CLOSE = CALL(3, 57),
    SYS_READV = CALL(19, 65),
    SYS_WRITEV = CALL(20, 66),
    SYS_CONNECT = CALL(42, 203),
    SYS_SENDTO = CALL(44, 206),
    SYS_RECVFROM = CALL(45, 207),
    SYS_SENDMSG = CALL(46, 211),
    SYS_RECVMSG = CALL(47, 212),
    SYS_RENAME = CALL(82, 10002),
    SYS_CREAT = CALL(85, 10003),
    SYS_OPENAT = CALL(257, 56),
    SYS_RENAMEAT = CALL(264, 38),
    SYS_RENAMEAT2 = CALL(316, 276),
    SYS_OPENAT2 = CALL(437, 437),
};
