#include "runtime/compilation/installed_code.h"

#include <algorithm>
#include <unordered_map>

#include "base/mutex.h"
#include "runtime/compilation/compilation_log.h"
#include "runtime/compilation/profiles.h"
#include "runtime/compilation/thresholds.h"
#include "runtime/compilation/tiering.h"
#include "runtime/loading/known.h"
#include "threads/handshake.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

using jit::Assumption;

constexpr size_t kRetiredBytesWorthSweeping = 512 * kKiB;

constinit KnownField<Ref, AccessMode::kVolatile> assumed_call_site_target("java/lang/invoke/CallSite", "target");

bool hierarchy_allows(const Assumption& assumption) {
  if (assumption.kind == Assumption::Kind::kNoSubclass) return !assumption.klass->has_subclass.load_relaxed();
  return assumption.kind != Assumption::Kind::kNotOverridden || !assumption.method->is_overridden.load_relaxed();
}

template <typename Visit>
void for_each_compiled_frame(Thread& thread, Visit&& visit) {
  for (FrameIterator frames(thread.last_frame); !frames.done(); frames.next()) {
    if (!frames.link().is_interpreted()) visit(CompiledFrame(frames.link().return_slot()));
  }
}

class CodeRegistry final : public RootSource {
 public:
  bool install(CompiledCode* code, const jit::Constants& constants) {
    CompilationRecord& record = *code->record;
    MutexLock lock(mutex_);
    for (const Assumption& assumption : record.assumptions) {
      bool has_new_target =
          assumption.kind == Assumption::Kind::kCallSiteTarget &&
          assumed_call_site_target.get(constants.at(assumption.call_site)) != constants.at(assumption.target);
      if (has_new_target || !hierarchy_allows(assumption)) return false;
    }
    all_.push_back(code);
    for (const Assumption& assumption : record.assumptions) {
      std::vector<CompiledCode*>& dependents = dependents_[assumption.klass];
      if (dependents.empty() || dependents.back() != code) dependents.push_back(code);
    }
    Method& method = *code->method;
    if (record.osr_bci) {
      osr_entries_.emplace(&method, code);
      method.loops_left.store_relaxed(0);
      return true;
    }
    if (CompiledCode* older = method.compiled.load_relaxed()) retire_locked(*older);
    method.compiled.store_release(code);
    method.entry.store_release(code->entry);  // Pairs with the acquire of each call: publishes the code.
    return true;
  }

  const void* find_osr_entry(const Method& method, uint32_t bci) {
    MutexLock lock(mutex_);
    for (auto [entry, end] = osr_entries_.equal_range(&method); entry != end; ++entry) {
      if (entry->second->record->osr_bci == bci) return entry->second->entry;
    }
    return nullptr;
  }

  bool retire(CompiledCode& code) {
    MutexLock lock(mutex_);
    return retire_locked(code);
  }

  // `context` is what the assumptions in question are filed under. Returns whether frames need patching.
  bool break_dependents(const Class* context, FunctionRef<bool(CompiledCode&, const Assumption&)> has_failed) {
    MutexLock lock(mutex_);
    auto found = dependents_.find(context);
    if (found == dependents_.end()) return false;
    bool must_patch = false;
    // Code that another thread has broken stays listed until its frames are patched, so that this one waits for that.
    std::erase_if(found->second, [&](CompiledCode* code) NO_THREAD_SAFETY_ANALYSIS {
      CompilationRecord& record = *code->record;
      uint64_t broken_in = record.broken_in_round.load(std::memory_order_relaxed);
      if (broken_in != 0 && broken_in <= patched_rounds_) return true;
      auto fails = [&](const Assumption& assumption) {
        return assumption.klass == context && has_failed(*code, assumption);
      };
      if (std::none_of(record.assumptions.begin(), record.assumptions.end(), fails)) return false;
      // Relaxed: the handshake that follows publishes it.
      if (broken_in == 0) record.broken_in_round.store(begun_rounds_ + 1, std::memory_order_relaxed);
      if (retire_locked(*code)) log_retirement(*code, "an assumption has failed");
      must_patch = true;
      return false;
    });
    return must_patch;
  }

  void patch_broken_frames(Thread& self) {
    uint64_t round = 0;
    {
      MutexLock lock(mutex_);
      round = ++begun_rounds_;
    }
    handshake_all(self, [](Thread& thread) {
      for_each_compiled_frame(thread, [](CompiledFrame frame) {
        if (frame.code().record->broken_in_round.load(std::memory_order_relaxed)) frame.patch_for_deoptimization();
      });
    });
    MutexLock lock(mutex_);
    patched_rounds_ = std::max(patched_rounds_, round);
  }

  void sweep(Thread& self, bool is_urgent) {
    {
      MutexLock lock(mutex_);
      if (is_sweeping_ || newly_retired_bytes_ < (is_urgent ? 1 : kRetiredBytesWorthSweeping)) return;
      is_sweeping_ = true;
      newly_retired_bytes_ = 0;
      // Relaxed, here and below: the handshake orders these accesses.
      for (CompiledCode* code : all_)
        code->record->may_be_running.store(code->record->is_entrant, std::memory_order_relaxed);
    }
    handshake_all(self, [](Thread& thread) {
      for_each_compiled_frame(thread, [](CompiledFrame frame) {
        frame.code().record->may_be_running.store(true, std::memory_order_relaxed);
      });
    });
    MutexLock lock(mutex_);
    is_sweeping_ = false;
    destroy_if([](CompiledCode& code) { return !code.record->may_be_running.load(std::memory_order_relaxed); });
  }

  // A frame keeps its code's constants alive, so code that has lost one is not running.
  void sweep_weak(FunctionRef<bool(Ref*)> update, bool young_only) override {
    MutexLock lock(mutex_);
    destroy_if([&](CompiledCode& code) {
      if (young_only && !code.record->may_have_young_constants) return false;
      bool has_lost_one = false, has_young = false;
      for (Ref& constant : code.constants) {
        if (!constant) continue;
        has_lost_one |= !update(&constant);
        has_young |= constant && the_heap->is_young(constant);
      }
      code.record->may_have_young_constants = has_young;
      return has_lost_one;
    });
  }

  void unload_classes() override {
    unload_profiles();
    MutexLock lock(mutex_);
    for (CompiledCode* code : all_) code->clear_inline_caches();
  }

 private:
  bool retire_locked(CompiledCode& code) REQUIRES(mutex_) {
    if (!std::exchange(code.record->is_entrant, false)) return false;
    newly_retired_bytes_ += code.blob.size();
    Method& method = *code.method;
    if (code.record->osr_bci) {
      auto [first, end] = osr_entries_.equal_range(&method);
      osr_entries_.erase(std::find_if(first, end, [&](const auto& entry) { return entry.second == &code; }));
    } else {
      method.compiled.store_relaxed(nullptr);
      method.entry.store_relaxed(frame_transitions.enter_interpreter);
    }
    on_code_retired(method);
    return true;
  }

  template <typename Predicate>
  void destroy_if(Predicate&& is_dead) REQUIRES(mutex_) {
    auto first_dead = std::partition(all_.begin(), all_.end(), [&](CompiledCode* code) { return !is_dead(*code); });
    if (first_dead == all_.end()) return;
    std::sort(first_dead, all_.end());
    for (auto entry = dependents_.begin(); entry != dependents_.end();) {
      std::erase_if(entry->second,
                    [&, end = all_.end()](CompiledCode* code) { return std::binary_search(first_dead, end, code); });
      entry = entry->second.empty() ? dependents_.erase(entry) : std::next(entry);
    }
    for (CompiledCode* code : std::span(first_dead, all_.end())) {
      if (retire_locked(*code)) log_retirement(*code, "a constant has died");
      delete code->record;
      CompiledCode::destroy(code);
    }
    all_.erase(first_dead, all_.end());
  }

  Mutex mutex_;
  std::vector<CompiledCode*> all_ GUARDED_BY(mutex_);
  // By Assumption::klass, which is null for call sites.
  std::unordered_map<const Class*, std::vector<CompiledCode*>> dependents_ GUARDED_BY(mutex_);
  std::unordered_multimap<const Method*, CompiledCode*> osr_entries_ GUARDED_BY(mutex_);
  // Handshakes that patch frames.
  uint64_t begun_rounds_ GUARDED_BY(mutex_) = 0;
  uint64_t patched_rounds_ GUARDED_BY(mutex_) = 0;
  bool is_sweeping_ GUARDED_BY(mutex_) = false;
  size_t newly_retired_bytes_ GUARDED_BY(mutex_) = 0;
};

// Never destroyed: daemon threads outlive static destructors.
CodeRegistry& code_registry() {
  static auto* registry = new CodeRegistry;
  return *registry;
}

}  // namespace

bool install_code(CompiledCode* code, uint32_t number, std::optional<uint32_t> osr_bci,
                  const jit::Constants& constants) {
  std::span<const Assumption> assumptions = constants.assumptions();
  code->record = new CompilationRecord{number, osr_bci, {assumptions.begin(), assumptions.end()}};
  constants.copy_used_to(code->constants);
  if (code_registry().install(code, constants)) return true;
  delete code->record;
  CompiledCode::destroy(code);
  return false;
}

const void* find_osr_entry(const Method& method, uint32_t bci) { return code_registry().find_osr_entry(method, bci); }

void retire_code(CompiledCode& code, std::string_view why) {
  if (code_registry().retire(code)) log_retirement(code, why);
}

void sweep_retired_code(Thread& self, bool is_urgent) { code_registry().sweep(self, is_urgent); }

void on_class_added(Thread& self, Class& klass) {
  if (klass.is_interface()) return;
  bool must_patch = false;
  for (const Class* super = klass.super; super; super = super->super) {
    must_patch |= code_registry().break_dependents(
        super, [](CompiledCode&, const Assumption& assumption) { return !hierarchy_allows(assumption); });
  }
  if (must_patch) code_registry().patch_broken_frames(self);
}

void on_call_site_changed(Thread& self, Ref call_site) {
  auto names_it = [&](CompiledCode& code, const Assumption& assumption) {
    return code.constants[assumption.call_site] == call_site;
  };
  if (code_registry().break_dependents(nullptr, names_it)) code_registry().patch_broken_frames(self);
}

RootSource& compiled_code_roots() { return code_registry(); }

}  // namespace weft
