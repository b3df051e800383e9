#include "runtime/loading/boot_class_path.h"

#include <sys/stat.h>

#include <map>
#include <memory>
#include <utility>

#include "base/mapped_file.h"
#include "base/text.h"
#include "runtime/launch/arguments.h"
#include "runtime/loading/jar_file.h"
#include "runtime/loading/runtime_image.h"

namespace weft {
namespace {

bool is_folder(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

// A folder or a jar.
class ClassPathEntry {
 public:
  explicit ClassPathEntry(std::string_view path) : path_(path) {
    if (!is_folder(path_)) jar_ = std::make_unique<JarFile>(path_);
  }

  std::optional<BootClassFile> find(const std::string& file_name) const {
    std::optional<std::vector<uint8_t>> contents;
    if (jar_)
      contents = jar_->read(file_name);
    else if (MappedFile file(path_ + "/" + file_name); file.exists())
      contents.emplace(file.bytes().begin(), file.bytes().end());
    if (!contents) return std::nullopt;
    return BootClassFile{*contents, std::move(*contents), path_.c_str()};
  }

 private:
  std::string path_;
  std::unique_ptr<JarFile> jar_;
};

// Made while the VM starts, and only read afterwards.
struct BootClassPath {
  // By module name. The unnamed module's is empty.
  std::map<std::string, std::vector<ClassPathEntry>> patches;
  std::unique_ptr<RuntimeImage> image;
  std::optional<ClassPathEntry> exploded_modules;
};
constinit BootClassPath* boot_class_path = nullptr;

// What agents have added since. Each link is set once; its release pairs with the acquires of a search.
struct LateEntry : ClassPathEntry {
  using ClassPathEntry::ClassPathEntry;
  Shared<LateEntry*> next{};
};
constinit Shared<LateEntry*> first_late_entry;

void append_class_path(const std::string& module, std::string_view paths) {
  for (std::string_view path : split_text(paths, ':')) {
    if (!path.empty()) boot_class_path->patches[module].emplace_back(path);
  }
}

}  // namespace

bool open_boot_class_path(std::string& error) {
  boot_class_path = new BootClassPath;
  for (const auto& [module, paths] : arguments().module_patches) append_class_path(module, paths);
  for (const std::string& paths : arguments().boot_class_path) append_class_path("", paths);
  if (std::string exploded = arguments().java_home + "/modules"; is_folder(exploded + "/java.base")) {
    boot_class_path->exploded_modules.emplace(exploded);
    return true;
  }
  boot_class_path->image = RuntimeImage::open(arguments().java_home + "/lib/modules", error);
  return boot_class_path->image != nullptr;
}

void append_to_boot_class_path(Thread& self, std::string_view path) {
  SafeRegion safe(self);
  auto* entry = new LateEntry(path);
  for (LateEntry* last = first_late_entry.publish(entry); last != entry;) last = last->next.publish(entry);
}

std::optional<BootClassFile> find_boot_class_file(Thread& self, const Module& module, std::string_view class_name) {
  // No class has such a name, and as a path it could lead out of the entry.
  if (class_name.find('.') != std::string_view::npos) return std::nullopt;
  std::string file_name = std::string(class_name) + ".class";
  if (auto patch = boot_class_path->patches.find(module.name); patch != boot_class_path->patches.end()) {
    SafeRegion safe(self);
    for (const ClassPathEntry& entry : patch->second) {
      if (auto found = entry.find(file_name)) return found;
    }
  }
  if (!module.is_named()) {
    for (LateEntry* entry = first_late_entry.load_acquire(); entry; entry = entry->next.load_acquire()) {
      SafeRegion safe(self);
      if (auto found = entry->find(file_name)) return found;
    }
    return std::nullopt;
  }
  if (boot_class_path->exploded_modules) {
    SafeRegion safe(self);
    return boot_class_path->exploded_modules->find(module.name + "/" + file_name);
  }
  std::vector<uint8_t> copy;
  std::optional<Bytes> bytes = boot_class_path->image->read(module.name, file_name, copy);
  if (!bytes) return std::nullopt;
  return BootClassFile{*bytes, std::move(copy), nullptr};
}

}  // namespace weft
