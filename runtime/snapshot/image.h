// The snapshot's file. An offset in it is one from kPreferredMetaspace, up to the end of the metadata:
//
//   the first page    SnapshotHeader. In memory, the jump that is the entry of every interpreted method
//   the second page   the boot loader's LoaderData, which each run makes anew
//   metadata          the boot loader's chunks, class files, symbols and tables
//   objects           see gc/heap_image.h
#pragma once

#include <array>
#include <span>
#include <string>

#include "base/units.h"
#include "base/virtual_memory.h"
#include "gc/heap_image.h"
#include "objects/class.h"
#include "objects/loader_data.h"

namespace weft::snapshot {

inline constexpr size_t kReservedBytes = 2 * kPageSize;
inline std::byte* image_start() { return reinterpret_cast<std::byte*>(kPreferredMetaspace); }

// What a snapshot was made for.
struct Key {
  std::array<char, 8> magic;
  std::array<std::byte, 32> build_id;
  int64_t modules_size, modules_time;
  uint64_t reference_size;

  static Key of_this_vm();
  bool operator==(const Key&) const = default;
};

struct SnapshotHeader {
  Key key;
  size_t routines;  // Its methods are bound to them.
  size_t metadata_bytes;
  HeapImage objects;
  const std::byte* globals;  // A copy of saved_globals(), among the metadata.
};

struct SavedModule {
  struct Export {
    Package* package;
    size_t reader;
  };

  Ref* object;
  const Symbol *name, *version, *location;  // The last two may be null.
  bool is_open, reads_all_unnamed;
  std::span<Package*> packages;
  // Modules are named by their positions.
  std::span<size_t> reads;
  std::span<Export> exports;
};

struct Directory {
  RootBlock* roots;
  Class* classes;
  FrozenIndex dictionary;
  std::span<SavedModule> modules;
  std::span<Method*> setups;
  std::span<Class*> instantiated;  // Those that have objects in it, but are not kept.
  int64_t class_count, class_bytes;
  int32_t initial_calls;  // What the counters of its methods were set for.
};
WEFT_IN_SNAPSHOT inline constinit Directory directory{};

// All that are marked WEFT_IN_SNAPSHOT.
std::span<std::byte> saved_globals();
// The file for this VM's width of reference.
std::string image_path();
// Why the VM's options rule out any snapshot. Empty if they do not.
std::string find_conflicting_option();

}  // namespace weft::snapshot
