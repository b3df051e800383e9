// The machine code of one compilation, and what the VM must know about its frames.
//
// A frame, from high addresses to low:
//   the return address into the caller
//   spill slots
//   one slot for the original return address, once the frame is patched    <- rsp while the code runs
//   the return address of the call in progress                             <- CompiledFrame::return_slot()
//   the registers, if the call is to a slow path or to deoptimisation
//
// Code is never patched. To invalidate it: point Method::entry elsewhere, then in a handshake with every thread call
// CompiledFrame::patch_for_deoptimization() on its frames. It can be destroyed once a later walk finds none left.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "objects/method.h"
#include "objects/object.h"

namespace weft {

// CompiledFrame::reason() at a site that does not deoptimise by itself.
inline constexpr uint16_t kNoReason = UINT16_MAX;

// A return address in the code.
struct CallSite {
  static constexpr uint32_t kUnwinds = 0, kDeoptimizes = 1;

  uint32_t return_offset;
  uint32_t landing_offset;  // Or one of the two above.
  // Offsets in CompiledCode::metadata; see site_encoding.h.
  uint32_t references, scopes;
  uint16_t reason;
};

struct CompilationRecord;  // Defined by whoever installs code: its assumptions, state and history.

// An access that stands for a test for null, and where to go on if it faults. Both count from CompiledCode::entry.
struct NullCheck {
  uint32_t access_offset, failure_offset;
};

struct CompiledCode {
  // Nothing is mapped below this address.
  static constexpr size_t kNullPageBytes = 4096;

  // The code that holds `pc`, or null. Lock-free. The caller knows that it is not being destroyed.
  static CompiledCode* containing(const void* pc);
  // Frees it and its space in the code cache. No thread runs it or can still enter it. Thread-safe.
  static void destroy(CompiledCode* code);
  // How many have been destroyed. A thread that runs code has seen the count for all that was at its address before.
  static uint64_t destructions();

  // Null unless `pc` is a NullCheck's access. Safe in a signal handler.
  const std::byte* null_check_failure(const std::byte* pc) const;

  Method* method = nullptr;
  CompilationRecord* record = nullptr;
  // In the code cache: `constants`, then the instructions from `entry` on, then their tables and literals.
  std::span<std::byte> blob;
  const std::byte* entry = nullptr;
  // Null until the installer fills them in. The code loads from here, so the collector updates them in place.
  std::span<Ref> constants;
  uint32_t instruction_bytes = 0;
  uint32_t frame_slots = 0;            // Between the two return addresses.
  std::vector<CallSite> sites;         // By ascending return_offset, which counts from `entry`.
  std::vector<NullCheck> null_checks;  // Ascending too.
  std::vector<uint8_t> metadata;
};

// Where a call returns or throws to in order to deoptimise its caller. Set before there is any compiled code.
inline constinit const void* deoptimize_on_return = nullptr;

}  // namespace weft
