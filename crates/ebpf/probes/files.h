// Files that are written, and TLS libraries that are loaded.
#pragma once

#include "events.h"

enum { DEEPEST_PATH = 40, WRITABLE = 2, CURRENT_FOLDER = -100 };
enum { PROC_FS = 0x9fa0, SYS_FS = 0x62656572, CGROUP2_FS = 0x63677270 };

// The path as the process sees it, also in a container.
INLINE void name_path(struct names *names, struct path *path) {
    struct fs_struct *fs = READ(current_task()->fs);
    struct dentry *dentry = READ(path->dentry), *root = READ(fs->root.dentry);
    struct vfsmount *mnt = READ(path->mnt), *root_mnt = READ(fs->root.mnt);
    // Kept in the event, where the verifier does not follow each of its values.
    volatile u32 *length = &names->length;
    *length = names->is_whole = 0;
#pragma nounroll
    for (int depth = 0; depth < DEEPEST_PATH; depth++) {
        if (dentry == root && mnt == root_mnt) {
            names->is_whole = 1;
            return;
        }
        if (dentry == READ(mnt->mnt_root)) {
            struct mount *mount = (void *)mnt - OFFSET_OF(((struct mount *)0)->mnt);
            dentry = READ(mount->mnt_mountpoint);
            mnt = &READ(mount->mnt_parent)->mnt;
            continue;
        }
        u64 end = *length;
        if (end > LONGEST_PATH)
            return;
        long size = read_kernel_text(names->text + end, LONGEST_NAME, READ(dentry->d_name.name));
        if (size <= 0)
            return;
        *length = end + size;
        dentry = READ(dentry->d_parent);
    }
}

// Not a device, a setting of the kernel, or a temporary file with no name.
INLINE int is_stored(struct file *file) {
    struct inode *inode = READ(file->f_inode);
    u64 system = READ(READ(inode->i_sb)->s_magic);
    return type_of(file) == REGULAR_FILE && READ(inode->i_nlink) && system != PROC_FS &&
           system != SYS_FS && system != CGROUP2_FS;
}

INLINE int starts_with(const u8 *bytes, const char *text) {
    u8 difference = 0;
#pragma unroll
    for (u64 index = 0; index < __builtin_strlen(text); index++)
        difference |= bytes[index] ^ text[index];
    return !difference;
}

// Any other library with TLS inside is found a little later, when its process connects.
INLINE int may_hold_tls(struct file *file) {
    u8 name[16] = {};
    read_kernel_text(name, sizeof name, READ(READ(file->f_path.dentry)->d_name.name));
    return starts_with(name, "libssl.so") || starts_with(name, "libssl-") ||
           starts_with(name, "libnode.so") || starts_with(name, "libpython3") ||
           starts_with(name, "_ssl.cpython");
}

INLINE void opened(struct who who, u32 fd) {
    struct file *file = file_of(fd);
    enum kind kind = READ(file->f_mode) & WRITABLE ? WRITE : LIBRARY;
    if (kind == WRITE ? !is_stored(file) : !may_hold_tls(file))
        return;
    struct file_event *event = begin(kind, who, 0, sizeof *event);
    if (!event)
        return;
    name_path(&event->base, &file->f_path);
    event->rest[0] = 0;
    kind == WRITE ? send(event) : send_at_once(event);
}

// Editors and agents write a file under another name first.
INLINE void renamed(struct who who, int folder, u64 new_name) {
    struct file_event *event = begin(WRITE, who, 0, sizeof *event);
    if (!event)
        return;
    name_path(&event->base,
              folder == CURRENT_FOLDER ? &READ(current_task()->fs)->pwd : &file_of(folder)->f_path);
    read_user_text(event->rest, sizeof event->rest, new_name);
    send(event);
}
