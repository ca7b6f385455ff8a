// The parts of eBPF's ABI that the probes use, so that building them takes only clang.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define SECTION(name) __attribute__((section(name), used))
#define INLINE static inline __attribute__((always_inline))
// The verifier checks such a function once, however often it is called. It takes only numbers.
#define SHARED __attribute__((noinline))
// The loader sets it.
#define SETTING const volatile

enum map_type { HASH = 1, LRU_HASH = 9, RING_BUFFER = 27 };

// The loader sets the sizes.
#define MAP(name, kind, key_type, value_type)                                                      \
    struct {                                                                                       \
        int (*type)[kind];                                                                         \
        int (*max_entries)[1];                                                                     \
        typeof(key_type) *key;                                                                     \
        typeof(value_type) *value;                                                                 \
    }(name)SECTION(".maps")

enum ring_flag { NO_WAKEUP = 1, FORCE_WAKEUP = 2 };
enum ring_query { RING_BACKLOG = 0, RING_SIZE = 1 };

static void *(*const map_lookup)(void *map, const void *key) = (void *)1;
static long (*const map_update)(void *map, const void *key, const void *value, u64) = (void *)2;
static long (*const map_delete)(void *map, const void *key) = (void *)3;
static u64 (*const current_thread)(void) = (void *)14;
static u64 (*const current_uid_gid)(void) = (void *)15;
static struct task_struct *(*const current_task)(void) = (void *)35;
static long (*const read_user)(void *to, u32 size, u64 from) = (void *)112;
static long (*const read_kernel)(void *to, u32 size, const void *from) = (void *)113;
static long (*const read_user_text)(void *to, u32 size, u64 from) = (void *)114;
static long (*const read_kernel_text)(void *to, u32 size, const void *from) = (void *)115;
static u64 (*const boot_time)(void) = (void *)125;
static void *(*const ring_reserve)(void *ring, u64 size, u64 flags) = (void *)131;
static void (*const ring_submit)(void *record, u64 flags) = (void *)132;
static void (*const ring_discard)(void *record, u64 flags) = (void *)133;
static u64 (*const ring_query)(void *ring, u64 what) = (void *)134;

// A field of one of the kernel's structures, or zero.
#define READ(field)                                                                                \
    ({                                                                                             \
        typeof(field) value;                                                                       \
        read_kernel((void *)&value, sizeof(typeof(field)), (const void *)&(field));                \
        value;                                                                                     \
    })

// Keeps the compiler from rewriting a check into one that the verifier cannot follow.
INLINE u64 opaque(u64 value) {
    asm volatile("" : "+r"(value));
    return value;
}

// The verifier must see the bound on the very register that is used afterwards.
INLINE u64 at_most(u64 value, u64 limit) {
    value = opaque(value);
    return opaque(value > limit ? limit : value);
}
