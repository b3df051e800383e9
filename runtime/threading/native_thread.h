// Native threads and their stacks. Nothing here reaches a safepoint.
//
// A thread that the VM starts has one mapping, from runtime/threading/stack_cache.h. From high addresses to low it
// holds the Java stack, the signal stack, the C stack and a guard page. Compiled code keeps rsp on the Java stack, so
// signal handlers need a stack of their own.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace weft {

using NativeThreadBody = void (*)(void* argument, std::span<std::byte> java_stack);

// `java_stack_size` is as for attach_current_thread. False if the kernel refuses.
bool start_native_thread(size_t java_stack_size, NativeThreadBody body, void* argument);

// For a thread that someone else started. One that has a signal stack keeps it. False if there is no memory.
bool map_signal_stack();
void unmap_signal_stack();

// Names the calling thread for ps and debuggers, unless someone else started it.
void name_native_thread(std::string_view name);
// Only with -XX:ThreadPriorityPolicy=1, because Linux lets no ordinary user raise a priority again.
void set_native_priority(int native_id, int java_priority);

}  // namespace weft
