// The race detector, -XX:+DetectRaces, as the rest of the VM sees it. docs/race-detector.md describes it.
#pragma once

#include <string>

#include "objects/class.h"
#include "threads/thread.h"

namespace weft {
namespace jit {
struct ObservedSite;
}

// Shadows lie in the heap, and the program should still fit: raises MaxHeapSize.
void make_room_for_shadows();
size_t heap_size_with_shadows(size_t usual, size_t memory);
// Reads the suppressions and opens the report file.
[[nodiscard]] bool start_race_reports(std::string& error);
// Before a thread runs any Java code, if it has no java.lang.Thread yet.
void prepare_for_races(Thread& thread);
// For a thread that has its java.lang.Thread and is about to run Java code. No safepoint.
void watch_for_races(Thread& self);
// Sets is_checked of a new class and its fields.
void choose_what_to_check(Class& klass);
// See jit::RuntimeEntries::prepare_site.
void prepare_site_for_races(jit::ObservedSite& site);

}  // namespace weft
