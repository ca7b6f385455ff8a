// The fields of the kernel's structures that the probes read. The loader finds their places in BTF.
#pragma once

#include "bpf.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct ns_common {
    u32 inum;
};
struct pid_namespace {
    struct ns_common ns;
};
struct pid {
    u32 level;
    struct upid {
        int nr;
        struct pid_namespace *ns;
    } numbers[1];
};

struct super_block {
    unsigned long s_magic;
};
struct inode {
    u16 i_mode;
    u32 i_nlink;
    long long i_size;
    struct super_block *i_sb;
};
struct qstr {
    const u8 *name;
};
struct dentry {
    struct dentry *d_parent;
    struct qstr d_name;
};
struct vfsmount {
    struct dentry *mnt_root;
};
struct mount {
    struct mount *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount mnt;
};
struct path {
    struct vfsmount *mnt;
    struct dentry *dentry;
};
struct file {
    u32 f_mode;
    struct path f_path;
    struct inode *f_inode;
    void *private_data;
};
struct fdtable {
    u32 max_fds;
    struct file **fd;
};
struct files_struct {
    struct fdtable *fdt;
};
struct fs_struct {
    struct path root;
    struct path pwd;
};

struct in6_addr {
    union {
        u8 u6_addr8[16];
    } in6_u;
};
struct sock_common {
    u16 skc_family;
    u16 skc_dport;
    u32 skc_daddr;
    struct in6_addr skc_v6_daddr;
};
struct socket {
    short type;
    struct sock *sk;
};

struct mm_struct {
    unsigned long hiwater_rss;
    unsigned long arg_start;
    unsigned long arg_end;
    struct file *exe_file;
};
typedef struct {
    int counter;
} atomic_t;
struct signal_struct {
    atomic_t live;
    u32 flags;
    int group_exit_code;
    u64 sum_sched_runtime;
    unsigned long maxrss;
    struct mm_struct *oom_mm;
};
struct sched_entity {
    u64 sum_exec_runtime;
};
struct task_struct {
    struct task_struct *group_leader;
    struct pid *thread_pid;
    struct signal_struct *signal;
    struct files_struct *files;
    struct fs_struct *fs;
    struct mm_struct *mm;
    struct sched_entity se;
    u64 start_boottime;
    u64 self_exec_id;
    int exit_code;
};

#pragma clang attribute pop

#define OFFSET_OF(field) __builtin_preserve_field_info(field, 0)
#define EXISTS(field) __builtin_preserve_field_info(field, 2)

enum { FILE_TYPE = 0170000, REGULAR_FILE = 0100000, SOCKET_FILE = 0140000 };

INLINE struct file *file_of(u32 fd) {
    struct fdtable *table = READ(READ(current_task()->files)->fdt);
    return fd < READ(table->max_fds) ? READ(*(READ(table->fd) + fd)) : 0;
}

INLINE u16 type_of(struct file *file) {
    return READ(READ(file->f_inode)->i_mode) & FILE_TYPE;
}
