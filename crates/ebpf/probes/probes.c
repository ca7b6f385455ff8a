// Wakeline's probes. `cargo xtask probes` compiles them into the objects beside this file.

#include "processes.h"
#include "syscalls.h"
#include "tls.h"

// The kernel lends the helpers that read memory only to programs that the GPL could cover.
char licence_name[] SECTION("license") = "Dual MIT/GPL";
