// oneTBB and Zydis, which a short program never needs. In libjvm.so these stand in for their functions, and load the
// library at the first call. The unit tests link the libraries themselves.
#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <atomic>

#include "base/log.h"
#include "base/workers.h"
#include "gc/heap.h"
#include "runtime/launch/arguments.h"
#include "runtime/threading/native_thread.h"

namespace weft {
namespace {

// The real function that `kStandIn` stands for, or null. A failure may pass, as a lack of file descriptors does, so
// the next call tries again.
template <auto kStandIn>
decltype(kStandIn) find_late(const char* library, const char* name) {
  static constinit std::atomic<void*> found = nullptr;
  static constinit std::atomic<bool> has_warned = false;
  void* function = found.load(std::memory_order_acquire);  // Pairs with the release below: publishes the library.
  if (!function) {
    void* handle = dlopen(fmt::format("{}/lib/weft/{}", arguments().java_home, library).c_str(), RTLD_LAZY);
    function = handle ? dlsym(handle, name) : nullptr;
    if (function) {
      found.store(function, std::memory_order_release);
    } else if (!has_warned.exchange(true, std::memory_order_relaxed)) {  // It guards no data.
      log_warning(fmt::format("Cannot load {}: {}", library, dlerror()));
    }
  }
  return reinterpret_cast<decltype(kStandIn)>(function);
}

template <auto kStandIn, typename... Values>
ZyanStatus call_zydis(const char* name, Values... values) {
  const auto function = find_late<kStandIn>("libweft_zydis.so", name);
  return function ? function(values...) : ZYAN_STATUS_FAILED;
}

// The release publishes the pool.
constinit std::atomic<decltype(&weft_run_on_tbb)> loaded_tbb = nullptr;
constinit std::atomic<bool> is_loading_tbb = false;  // Relaxed: it guards no data.

void load_tbb(void* pool_size, std::span<std::byte> /*java_stack*/) {
  // dlopen would wait for this lock while it holds one that starting a thread needs.
  dl_iterate_phdr([](dl_phdr_info*, size_t, void*) { return 1; }, nullptr);
  const auto run = find_late<weft_run_on_tbb>("libweft_tbb.so", "weft_run_on_tbb");
  // Making the pool loads more libraries.
  if (run) run(static_cast<int>(reinterpret_cast<intptr_t>(pool_size)), 2, [](void*, int) {}, nullptr);
  loaded_tbb.store(run, std::memory_order_release);
  is_loading_tbb.store(run != nullptr, std::memory_order_relaxed);
}

}  // namespace

// A collection must not wait for the dynamic linker's locks: native code can hold one while it waits for the VM. So a
// thread of its own loads the library, and one thread does the work until it has.
void weft_run_on_tbb(int pool_size, int count, void (*work)(void*, int), void* context) {
  if (!loaded_tbb.load(std::memory_order_acquire) && !is_loading_tbb.exchange(true, std::memory_order_relaxed)) {
    auto* argument = reinterpret_cast<void*>(intptr_t{pool_size});
    if (!the_heap)
      load_tbb(argument, {});
    else if (!start_native_thread(kMiB, load_tbb, argument))
      is_loading_tbb.store(false, std::memory_order_relaxed);
  }
  if (const auto run = loaded_tbb.load(std::memory_order_acquire)) return run(pool_size, count, work, context);
  for (int index = 0; index < count; ++index) work(context, index);
}

}  // namespace weft

// These two run in the handler of a fault in compiled Java code, whose thread holds no lock of the C library.
ZyanStatus ZydisDecoderInit(ZydisDecoder* decoder, ZydisMachineMode machine_mode, ZydisStackWidth stack_width) {
  return weft::call_zydis<ZydisDecoderInit>(__func__, decoder, machine_mode, stack_width);
}

ZyanStatus ZydisDecoderDecodeInstruction(const ZydisDecoder* decoder, ZydisDecoderContext* context, const void* buffer,
                                         ZyanUSize length, ZydisDecodedInstruction* instruction) {
  return weft::call_zydis<ZydisDecoderDecodeInstruction>(__func__, decoder, context, buffer, length, instruction);
}

ZyanStatus ZydisDisassembleIntel(ZydisMachineMode machine_mode, ZyanU64 runtime_address, const void* buffer,
                                 ZyanUSize length, ZydisDisassembledInstruction* instruction) {
  return weft::call_zydis<ZydisDisassembleIntel>(__func__, machine_mode, runtime_address, buffer, length, instruction);
}
