// Starting from a snapshot.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/flags.h"
#include "base/log.h"
#include "gc/heap_image.h"
#include "jit/routines/routines.h"
#include "objects/metaspace.h"
#include "runtime/compilation/tiering.h"
#include "runtime/interpreter/calls.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/launch/arguments.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loader_tables.h"
#include "runtime/management/counters.h"
#include "runtime/snapshot/dumping.h"
#include "runtime/snapshot/saved_modules.h"
#include "runtime/snapshot/snapshot.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

using snapshot::directory;

constinit bool has_mapped_snapshot = false;

// Each of these two gives what stands in the way, or nothing.
std::string read_snapshot_header(int file, snapshot::SnapshotHeader& header) {
  struct stat status{};
  if (file < 0 || fstat(file, &status) != 0) return std::strerror(errno);
  if (pread(file, &header, sizeof header, 0) != sizeof header) return "it is truncated";
  if (header.key != snapshot::Key::of_this_vm()) return "it was made for another build of Weft or another JDK";
  if (header.metadata_bytes + header.objects.size != static_cast<uint64_t>(status.st_size)) return "it is truncated";
  return "";
}

std::string map_snapshot(int file, const snapshot::SnapshotHeader& header) {
  if (header.routines != jit::routine_count()) return "the processor or the options allow other routines";
  // Not all of its objects would have been made.
  constexpr size_t kLeastHeapPerByte = 16;
  if (header.objects.size * kLeastHeapPerByte > the_heap->max_bytes()) return "the heap is small";
  std::byte* start = snapshot::image_start();
  bool is_mapped = claim_start_of_metaspace(header.metadata_bytes) && enter_interpreter_through(start) &&
                   mmap(start + snapshot::kReservedBytes, header.metadata_bytes - snapshot::kReservedBytes,
                        PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, snapshot::kReservedBytes) != MAP_FAILED;
  if (!is_mapped || !the_heap->admit_image(header.objects)) return "its addresses are in use";
  auto size = static_cast<ssize_t>(header.objects.size);
  if (pread(file, reinterpret_cast<void*>(kHeapImageAddress), size, static_cast<off_t>(header.metadata_bytes)) != size)
    fail_initialization("Cannot read " + snapshot::image_path());
  std::ranges::copy_n(header.globals, std::ssize(snapshot::saved_globals()), snapshot::saved_globals().data());
  has_mapped_snapshot = true;
  return "";
}

void log_snapshot_classes() {
  std::vector<const Class*> classes;
  for (const Class* klass = directory.classes; klass; klass = klass->next_in_loader) {
    if (klass->pool) classes.push_back(klass);
  }
  for (auto klass = classes.rbegin(); klass != classes.rend(); ++klass)
    log_info(LogTopic::kClassLoad, fmt::format("{} source: shared objects file", (*klass)->external_name()));
}

Result<> apply_module_options(Thread& self, Class& system) {
  for (std::string_view step : {"addExtraReads", "addExtraExportsAndOpens", "addEnableNativeAccess"}) {
    Method* method =
        TRY(KnownMethod("jdk/internal/module/ModuleBootstrap", step, "(Ljava/lang/ModuleLayer;)V").get(self));
    TRY(call(self, *method, KnownField<Ref>("java/lang/System", "bootLayer").get(system.mirror())));
  }
  return {};
}

}  // namespace

void open_snapshot() {
  if (flags.DumpSharedSpaces) return snapshot::begin_dump();
  if (!flags.UseSharedSpaces) return;
  std::string path = snapshot::image_path();
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  snapshot::SnapshotHeader header;
  std::string obstacle = read_snapshot_header(file, header);
  if (flags.RequireSharedSpaces && !obstacle.empty())
    fail_initialization(fmt::format("Unable to use shared archive {}: {}", path, obstacle));
  if (obstacle.empty()) obstacle = snapshot::find_conflicting_option();
  if (obstacle.empty()) obstacle = map_snapshot(file, header);
  if (file >= 0) close(file);
  flags.UseSharedSpaces = has_mapped_snapshot;
  if (is_logged(LogTopic::kCds))
    log_info(LogTopic::kCds, has_mapped_snapshot ? "Using " + path : fmt::format("Not using {}: {}", path, obstacle));
}

bool is_using_snapshot() { return has_mapped_snapshot; }

void* place_of_boot_loader() {
  return has_mapped_snapshot || flags.DumpSharedSpaces ? snapshot::image_start() + kPageSize : nullptr;
}

void adopt_snapshot_classes() {
  LoaderData& boot = boot_loader_data();
  boot.adopt_root_blocks(directory.roots);
  boot.classes.store_relaxed(directory.classes);
  boot.tables->dictionary.frozen = directory.dictionary;
  snapshot::restore_modules(directory.modules);
  vm_counters.classes_loaded.add(directory.class_count);
  vm_counters.class_bytes_loaded.add(directory.class_bytes);
  // Counters that run out do no harm where nothing is compiled.
  if (initial_call_count() != directory.initial_calls && initial_call_count() != INT32_MAX)
    snapshot::for_each_boot_method(&prepare_method);
  if (is_logged(LogTopic::kClassLoad)) log_snapshot_classes();
}

Result<> set_up_kept_classes(Thread& self) {
  for (Method* setup : directory.setups) TRY(call(self, *setup));
  return {};
}

Result<bool> complete_archived_layer(Thread& self) {
  for (Class* klass : directory.instantiated) TRY(initialize_class(self, *klass));
  auto is_module_option = [](const auto& property) { return property.first.starts_with("jdk.module."); };
  if (!has_mapped_snapshot || std::ranges::none_of(arguments().properties, is_module_option)) return true;
  if (apply_module_options(self, *TRY(KnownClass("java/lang/System").load(self))).ok()) return true;
  Rooted failure(self, take_exception(self));
  Method* report = TRY(
      KnownMethod("java/lang/System", "logInitException", "(ZZLjava/lang/String;Ljava/lang/Throwable;)V").get(self));
  Ref message = TRY(new_string(self, "Error occurred during initialization of boot layer"));
  TRY(call(self, *report, false, false, message, failure.get()));
  return false;
}

}  // namespace weft
