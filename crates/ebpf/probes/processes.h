// The lives of processes.
#pragma once

#include "files.h"

enum { GROUP_IS_EXITING = 4 };
// No smaller program has a TLS library inside.
enum { LARGE_PROGRAM = 2 << 20 };

SECTION("tp_btf/sched_process_fork") int on_fork(u64 *arguments) {
    struct who who = unpack(identify());
    struct task_struct *child = (void *)arguments[1];
    if (!who.pid || READ(child->group_leader) != child)
        return 0;
    u32 pid = pid_of(child);
    if (!who.agent) {
        // The tracer may have taken up a process of this number just as that ended.
        map_delete(&followed, &pid);
        return 0;
    }
    if (!admit().pid)
        return 0;
    if (map_update(&followed, &pid, &who.agent, 0)) {
        count_loss(who);
        return 0;
    }
    struct fork *event = begin(FORK, who, pid, sizeof *event);
    if (!event)
        return 0;
    event->started_at = READ(child->start_boottime);
    send(event);
    return 0;
}

SECTION("tp_btf/sched_process_exec") int on_exec(void) {
    struct who who = admit();
    struct exec *event = who.pid ? begin(EXEC, who, 0, sizeof *event) : 0;
    if (!event)
        return 0;
    struct task_struct *task = current_task();
    struct mm_struct *memory = READ(task->mm);
    struct file *program = READ(memory->exe_file);
    name_path(&event->program, &program->f_path);
    name_path(&event->folder, &READ(task->fs)->pwd);
    u64 start = READ(memory->arg_start);
    event->command_length = READ(memory->arg_end) - start;
    read_user(event->command, at_most(event->command_length, LONGEST_COMMAND), start);
    event->header.value = READ(READ(program->f_inode)->i_size) > LARGE_PROGRAM;
    event->header.value || !who.agent ? send_at_once(event) : send(event);
    return 0;
}

// Of whichever user: a process that was followed must be seen to end.
SECTION("tp_btf/sched_process_exit") int on_exit(void) {
    struct who who = unpack(identify());
    struct task_struct *task = current_task();
    if (!who.agent)
        return 0;
    struct signal_struct *group = READ(task->signal);
    if (READ(group->live.counter) || map_delete(&followed, &who.pid))
        return 0;
    int is_together = READ(group->flags) & GROUP_IS_EXITING;
    u32 status = is_together ? READ(group->group_exit_code) : READ(task->exit_code);
    struct exit *event = begin(EXIT, who, status, sizeof *event);
    if (!event)
        return 0;
    struct task_struct *leader = READ(task->group_leader);
    event->cpu_ns = READ(group->sum_sched_runtime) + READ(leader->se.sum_exec_runtime) +
                    (task == leader ? 0 : READ(task->se.sum_exec_runtime));
    // Older kernels have let go of the memory by now, and newer ones have not summed it up yet.
    struct mm_struct *memory = READ(task->mm);
    event->peak_pages = memory ? READ(memory->hiwater_rss) : READ(group->maxrss);
    event->is_out_of_memory = READ(group->oom_mm) != 0;
    send(event);
    return 0;
}
