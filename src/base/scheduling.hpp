#pragma once

/// Hints to the kernel's scheduler about the calling thread, which whatever it starts inherits. A
/// refusal costs only speed, and is ignored.
namespace quern {

/// Lowers its priority below the process's.
void give_way();

/// Asks for fewer and longer turns on a core that it has to share, so that others seldom evict what
/// it has in the cache. Its share of the core stays the same. Linux heeds this since 6.12.
void ask_for_long_turns();

}  // namespace quern
