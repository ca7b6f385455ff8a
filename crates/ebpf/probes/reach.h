// Which processes the probes may see. Each probe asks here before it looks at anything.
#pragma once

#include "kernel.h"

enum { DEEPEST_NAMESPACE = 32 };

// The inode of the tracer's PID namespace.
SETTING u32 pid_namespace = 0;
SETTING u32 has_all_users = 0;
// Whether to tell of the signs by which a process that is not followed may be an agent.
SETTING u32 is_discovering = 0;

MAP(users, HASH, u32, u8);
// From a process to the number of its agent.
MAP(followed, HASH, u32, u32);

// `agent` is 0 for a process that is not followed.
struct who {
    u32 pid;
    u32 agent;
};

// As the tracer's namespace has it. 0 for a process that is neither there nor below.
INLINE u32 pid_of(struct task_struct *task) {
    struct pid *pid = READ(READ(task->group_leader)->thread_pid);
    u32 depth = READ(pid->level);
    struct upid *number = pid->numbers;
#pragma nounroll
    for (u64 level = 0; level <= DEEPEST_NAMESPACE && opaque(level) <= depth; level++, number++) {
        if (READ(READ(number->ns)->ns.inum) == pid_namespace)
            return READ(number->nr);
    }
    return 0;
}

// The current process, if it is in reach.
SHARED u64 identify(void) {
    u32 pid = pid_of(current_task());
    u32 *agent = pid ? map_lookup(&followed, &pid) : 0;
    return pid | (agent ? (u64)*agent << 32 : 0);
}

INLINE struct who unpack(u64 who) {
    return (struct who){.pid = who, .agent = who >> 32};
}

INLINE u64 pack(struct who who) {
    return who.pid | (u64)who.agent << 32;
}

// The current process, if anything of it may be told. Else its `pid` is 0.
INLINE struct who admit(void) {
    struct who who = unpack(identify());
    if (!who.pid || !(who.agent || is_discovering))
        return (struct who){};
    u32 uid = current_uid_gid();
    return has_all_users || map_lookup(&users, &uid) ? who : (struct who){};
}
