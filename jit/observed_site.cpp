// The places where the library's synchronisation is more than its access modes say.
#include "jit/observed_site.h"

namespace weft::jit {
namespace {

// Its name within java.util.concurrent, or nothing. Only the library can define a class there.
std::string_view concurrent_class_name(const Class& klass) {
  constexpr std::string_view kPackage = "java/util/concurrent/";
  std::string_view name = klass.name->view();
  return name.starts_with(kPackage) ? name.substr(kPackage.size()) : std::string_view();
}

// These are set atomically but read plainly, relying on each read's depending on the one before.
bool is_plain_link(std::string_view holder, const Field& field) {
  if (holder == "LinkedTransferQueue$DualNode") return field.name->view() == "next";
  if (holder == "ConcurrentSkipListMap") return field.name->view() == "head";
  return field.type == BasicType::kReference &&
         (holder == "ConcurrentSkipListMap$Node" || holder == "ConcurrentSkipListMap$Index");
}

}  // namespace

bool acts_for_caller(const Method& method) {
  std::string_view name = method.holder->name->view();
  return !method.holder->is_program && (method.kind != MethodKind::kBytecode || name.starts_with("java/lang/invoke/") ||
                                        name.ends_with("misc/Unsafe"));
}

bool releases_elements(const Method& accessor, BasicType type) {
  if (type != BasicType::kReference) return false;
  std::string_view name = concurrent_class_name(*accessor.holder);
  return name == "ForkJoinPool$WorkQueue" || name == "SubmissionPublisher$BufferedSubscription";
}

std::optional<Observed> action_on_field(const Field& field, const Method& accessor, bool is_store) {
  using enum Observed;
  if (field.is_checked) return is_store ? kWrite : kRead;
  if (field.is_final()) {
    // ClassValue publishes what the program has computed through this field, in a cache that has no lock.
    if (field.holder->name->view() != "java/lang/ClassValue$Entry") return std::nullopt;
    return is_store ? kRelease : kAcquire;
  }
  std::string_view holder = concurrent_class_name(*field.holder), name = field.name->view();
  if (!is_store && holder == "locks/StampedLock" && name == "state")
    return accessor.name->view().ends_with("OptimisticRead") ? kBeginOptimism : kEndOptimism;
  if (field.is_volatile() || is_plain_link(holder, field)) return is_store ? kRelease : kAcquire;
  if (!is_store) return std::nullopt;
  if (holder == "locks/AbstractOwnableSynchronizer") return kNewOwner;
  if (holder.starts_with("locks/ReentrantReadWriteLock$Sync") && (name == "firstReader" || name == "count"))
    return kNewReader;
  return std::nullopt;
}

}  // namespace weft::jit
