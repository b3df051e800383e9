// -Xshare:dump.
#include "runtime/snapshot/dumping.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/flags.h"
#include "base/log.h"
#include "gc/filler.h"
#include "jit/routines/routines.h"
#include "objects/metaspace.h"
#include "runtime/compilation/tiering.h"
#include "runtime/interpreter/calls.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/invoke/call_sites.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/system_properties.h"
#include "runtime/launch/vm.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/loading/modules.h"
#include "runtime/snapshot/class_reset.h"
#include "runtime/snapshot/kept_classes.h"
#include "runtime/snapshot/object_graph.h"
#include "runtime/snapshot/saved_modules.h"
#include "runtime/snapshot/snapshot.h"
#include "runtime/support/strings.h"

namespace weft::snapshot {
namespace {

// Records that a run reads or skips together lie together, as the kernel maps 64 KiB at a time.
class ImageArena {
 public:
  void* allocate(size_t size) {
    constexpr size_t kChunkSize = kMiB;
    size = align_up(size, 8);
    if (size > unused_.size()) unused_ = take_metaspace_chunk(align_up(size, kChunkSize), MetaspaceLimit::kExceed);
    return std::exchange(unused_, unused_.subspan(size)).data();
  }

 private:
  std::span<std::byte> unused_;
};

struct Dump {
  ImageArena class_files, tables;
  std::vector<const Symbol*> symbols;
  std::vector<Ref*> roots;
  int64_t class_bytes = 0;
};
constinit Dump* the_dump = nullptr;

Result<> run_training(Thread& self) {
  constexpr int32_t kLaunchJar = 2;
  Method* launch =
      TRY(KnownMethod("sun/launcher/LauncherHelper", "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;")
              .get(self));
  // The launcher would take the jar's name from here too, in the platform's encoding.
  Method* getter =
      TRY(KnownMethod("java/lang/System", "getProperty", "(Ljava/lang/String;)Ljava/lang/String;").get(self));
  Ref jar = TRY(call<Ref>(self, *getter, TRY(new_string(self, "java.class.path"))));
  Class& training = *class_of_mirror(TRY(call<Ref>(self, *launch, true, kLaunchJar, jar)));
  TRY(initialize_class(self, training));
  return call(self, *training.find_method(intern("main"), intern("()V")));
}

// Each class of a built-in loader has a method that makes it forget what it has loaded.
Result<> reset_built_in_loaders(Thread& self) {
  Method* getter =
      TRY(KnownMethod("jdk/internal/loader/ClassLoaders", "bootLoader", "()Ljdk/internal/loader/BuiltinClassLoader;")
              .get(self));
  std::vector<Ref> loaders = {TRY(call<Ref>(self, *getter))};
  LoaderData::for_each([&](LoaderData& data) {
    if (data.is_immortal() && data.loader()) loaders.push_back(data.loader());
  });
  for (Ref loader : loaders) {
    for (Class* klass = loader->klass(); klass; klass = klass->super) {
      if (Method* reset = klass->find_method(intern("resetArchivedStates"), intern("()V")))
        TRY(call(self, *reset, loader));
    }
  }
  return {};
}

template <typename Record, typename Hash>
FrozenIndex freeze_index(const std::vector<Record*>& records, Hash&& hash_of) {
  FrozenIndex index(allocate_in_image<FrozenIndex::Entry>(FrozenIndex::entries_for(records.size())));
  for (Record* record : records) index.add(hash_of(*record), record);
  return index;
}

void list_classes() {
  std::vector<const Class*> named;
  std::vector<Method*> setups;
  for (const Class* klass : boot_classes()) {
    if (!klass->pool) continue;
    if (!module_of(*klass).is_named()) fail_dump(klass->external_name() + " is not of the JDK");
    ++directory.class_count;
    if (!klass->is_hidden) named.push_back(klass);
    if (Method* setup = is_kept(*klass) ? runtime_setup_of(*klass) : nullptr) setups.push_back(setup);
  }
  directory.classes = boot_loader_data().classes.load_relaxed();
  directory.class_bytes = the_dump->class_bytes;
  directory.dictionary = freeze_index(named, [](const Class& klass) { return klass.name->hash; });
  directory.setups = copy_to_image(setups);
}

// Leaves the roots that are in use with the addresses that their objects will have, and the rest null.
std::vector<std::byte> freeze_objects() {
  std::vector<Ref> objects;
  std::unordered_map<Ref, Ref*> root_of;
  for (Ref* root : the_dump->roots) {
    objects.push_back(*root);
    root_of.emplace(*root, root);
  }
  const ObjectImage image(objects);
  std::vector<Ref*> interned;
  std::set<Class*> instantiated;
  for (Ref object : image.objects()) {
    // The objects of a class that archives them itself are found only through its initialiser.
    if (Class* klass = object->klass(); !is_kept(*klass) && std::ranges::none_of(klass->fields, is_archived_static))
      instantiated.insert(klass);
    if (string_class.is_instance(object) && hash_if_interned(object))
      interned.push_back(root_of.contains(object) ? root_of.at(object) : boot_root_for(object));
  }
  directory.instantiated = copy_to_image(std::vector(instantiated.begin(), instantiated.end()));
  const FrozenIndex strings = freeze_index(interned, [](Ref string) { return hash_if_interned(string).value_or(0); });
  std::vector<std::byte> bytes = image.bytes();

  std::unordered_map<Ref*, Ref> addresses;
  for (Ref* root : the_dump->roots) addresses[root] = image.address_of(*root);
  boot_loader_data().visit_roots([&](Ref* root) { *root = addresses[root]; });
  directory.roots = boot_loader_data().root_blocks();
  frozen_strings = strings;
  return bytes;
}

HeapImage describe_objects(std::span<std::byte> objects) {
  std::vector<HeapImage::Block> blocks;
  for (uint32_t start = 0, end; start < objects.size(); start = end) {
    end = static_cast<uint32_t>(end_of_block(&objects[start]) - objects.data());
    if (align_up<size_t>(start, kHeapImageLine) < end) blocks.push_back({start, end});
  }
  return {objects.size(), copy_to_image(blocks)};
}

std::vector<std::byte> freeze_metadata(const HeapImage& objects) {
  frozen_symbols = freeze_index(the_dump->symbols, [](const Symbol& symbol) { return symbol.hash; });
  SnapshotHeader header{.key = Key::of_this_vm(), .routines = jit::routine_count(), .objects = objects};
  header.globals = copy_to_image(std::vector(saved_globals().begin(), saved_globals().end())).data();
  header.metadata_bytes = align_up(static_cast<size_t>(top_of_metaspace() - image_start()), kPageSize);

  std::vector<std::byte> bytes(image_start(), image_start() + header.metadata_bytes);
  LoaderData::for_each([&](LoaderData& data) {
    if (&data == &boot_loader_data()) return;
    for (std::span<std::byte> chunk : data.chunks()) std::memset(&bytes[chunk.data() - image_start()], 0, chunk.size());
  });
  std::memset(bytes.data(), 0, kReservedBytes);
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

// Other VMs may have mapped the old file, or be about to open it.
void write_image_file(std::span<const std::byte> bytes) {
  const std::string path = image_path(), draft = fmt::format("{}.{}", path, getpid());
  int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
  // Linux caches a file in pieces as large as the writes, and maps a whole piece for any byte of it.
  constexpr size_t kPiece = 64 * kKiB;
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  bool is_whole = file >= 0 && fchmod(file, 0644) == 0;  // Whatever the umask, other users run it too.
  for (size_t at = 0; is_whole && at < text.size(); at += kPiece) is_whole = write_fully(file, text.substr(at, kPiece));
  if (is_whole && fdatasync(file) == 0 && std::rename(draft.c_str(), path.c_str()) == 0) return;
  std::string reason = fmt::format("{}: {}", path, std::strerror(errno));
  unlink(draft.c_str());
  fail_dump(reason);
}

}  // namespace

void begin_dump() {
  if (std::string conflict = find_conflicting_option(); !conflict.empty()) fail_dump(conflict);
  if (!claim_start_of_metaspace(kReservedBytes) || !enter_interpreter_through(image_start()))
    fail_dump("its addresses are in use");
  the_dump = new Dump;
  allocate_frozen_symbol = [](size_t size) {
    void* memory = allocate_in_image(size);
    the_dump->symbols.push_back(static_cast<const Symbol*>(memory));
    return memory;
  };
}

void fail_dump(std::string_view reason) { fail_initialization(fmt::format("Cannot make the snapshot: {}", reason)); }

void* allocate_in_image(size_t size) { return the_dump->tables.allocate(size); }

Ref* boot_root_for(Ref object) { return the_dump->roots.emplace_back(boot_loader_data().add_root(object)); }

std::vector<Class*> boot_classes() {
  std::vector<Class*> classes;
  for (Class* klass = boot_loader_data().classes.load_relaxed(); klass; klass = klass->next_in_loader)
    classes.push_back(klass);
  std::ranges::reverse(classes);
  return classes;
}

void for_each_boot_method(FunctionRef<void(Method&)> visit) {
  for (Class* klass : boot_classes()) std::ranges::for_each(klass->methods, visit);
  for_each_method_handle_primitive(visit);
}

}  // namespace weft::snapshot

namespace weft {

void set_up_dump_options(Arguments& arguments) {
  if (arguments.find_given("SharedArchiveFile")) {
    log_warning("Ignoring -Xshare:dump with -XX:SharedArchiveFile, as Weft has no archives of application classes");
    std::exit(0);
  }
  set_property(arguments, "java.class.path", arguments.java_home + "/lib/weft/training.jar");
  // It is made for runs with the default flags.
  const Flags given = std::exchange(flags, {});
  flags.UseZGC = given.UseZGC;
  flags.ActiveProcessorCount = given.ActiveProcessorCount;
  flags.DumpSharedSpaces = flags.DisableAttachMechanism = true;
  flags.UseCompiler = flags.UsePerfData = false;
  flags.MaxHeapSize = kGiB;
  flags.NewSize = flags.MaxNewSize = 512 * kMiB;  // Far more than the training allocates, so nothing is collected.
}

Bytes copy_to_snapshot(Bytes bytes) {
  snapshot::the_dump->class_bytes += std::ssize(bytes);
  auto* copy = static_cast<uint8_t*>(snapshot::the_dump->class_files.allocate(bytes.size()));
  return {copy, std::ranges::copy(bytes, copy).out};
}

Thrown dump_snapshot(Thread& self) {
  using namespace snapshot;
  TRY(run_training(self));
  TRY(reset_built_in_loaders(self));
  for (Class* klass : boot_classes()) TRY(link_class(self, *klass));

  flags.UseCompiler = true;  // For the methods' counters.
  directory.initial_calls = initial_call_count();
  the_dump->roots = reset_classes(self);
  list_classes();
  directory.modules = save_modules();
  std::vector<std::byte> objects = freeze_objects();
  std::vector<std::byte> bytes = freeze_metadata(describe_objects(objects));
  if (is_logged(LogTopic::kCds)) {
    log_info(
        LogTopic::kCds,
        fmt::format(
            "{} classes, {} of them initialised; {} KiB of metadata and {} KiB of objects", directory.class_count,
            std::ranges::count_if(boot_classes(), [](const Class* klass) { return klass->pool && is_kept(*klass); }),
            bytes.size() / kKiB, objects.size() / kKiB));
  }
  bytes.insert(bytes.end(), objects.begin(), objects.end());
  write_image_file(bytes);
  exit_vm(0);
}

}  // namespace weft
