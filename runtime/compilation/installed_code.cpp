#include "runtime/compilation/installed_code.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/clock.h"
#include "base/mutex.h"
#include "gc/concurrent_unloading.h"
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
constexpr int64_t kNanosToGoCold = 100 * kNanosPerMilli;

constinit KnownField<Ref, AccessMode::kVolatile> assumed_call_site_target("java/lang/invoke/CallSite", "target");
// Zero until code relies on the target. Guarded by the registry's lock.
constinit KnownField<int64_t> call_site_fact("java/lang/invoke/CallSite", "vmfact");

bool hierarchy_allows(const Assumption& assumption) {
  if (assumption.kind == Assumption::Kind::kNoSubclass) return !assumption.klass->has_subclass.load_relaxed();
  return assumption.kind != Assumption::Kind::kNotOverridden || !assumption.method->is_overridden.load_relaxed();
}

// Code is filed under each fact that it relies on, so that a change meets only the code that it breaks. A fact is named
// by the address of the class without a subclass or of the method that is not overridden, or by a call site's odd
// number.
uintptr_t fact_about(const void* class_or_method) { return reinterpret_cast<uintptr_t>(class_or_method); }

template <typename Visit>
void for_each_compiled_frame(Thread& thread, Visit&& visit) {
  for (FrameIterator frames(thread.last_frame); !frames.done(); frames.next()) {
    if (!frames.link().is_interpreted()) visit(CompiledFrame(frames.link().return_slot()));
  }
}

bool may_have_frozen_frames(const CompiledCode& code) {
  Ref* anchor = code.record->anchor.load_acquire();
  return anchor && peek_weak_handle(anchor);
}

void destroy_code(CompiledCode* code) {
  if (Ref* anchor = code->record->anchor.load_acquire()) delete_weak_handle(anchor);
  delete code->record;
  CompiledCode::destroy(code);
}

class CodeRegistry final : public RootSource {
 public:
  bool install(CompiledCode* code, const jit::Constants& constants) {
    CompilationRecord& record = *code->record;
    MutexLock lock(mutex_);
    for (const Assumption& assumption : constants.assumptions()) {
      bool has_new_target =
          assumption.kind == Assumption::Kind::kCallSiteTarget &&
          assumed_call_site_target.get(constants.at(assumption.call_site)) != constants.at(assumption.target);
      if (has_new_target || !hierarchy_allows(assumption)) return false;
    }
    all_.push_back(code);
    with_young_constants_.push_back(code);
    for (const Assumption& assumption : constants.assumptions()) {
      std::vector<CompiledCode*>& dependents = dependents_[record.facts.emplace_back(fact_of(assumption, constants))];
      if (dependents.empty() || dependents.back() != code) dependents.push_back(code);
    }
    Method& method = *code->method;
    if (record.osr_bci) {
      osr_entries_.emplace(&method, code);
      method.loops_left.store_relaxed(0);
      return true;
    }
    if (CompiledCode* older = method.compiled.load_relaxed()) withdraw(*older);
    method.calls_left.store_relaxed(ticks_of_quick_code());
    method.loops_left.store_relaxed(loops_while_profiling());
    method.compiled.store_release(code);
    // Pairs with the acquire of each call: publishes the code.
    method.entry.store_release(are_barriers_held() ? frame_transitions.enter_through_barrier : code->entry);
    return true;
  }

  const void* find_osr_entry(const Method& method, uint32_t bci) {
    MutexLock lock(mutex_);
    for (auto [entry, end] = osr_entries_.equal_range(&method); entry != end; ++entry) {
      if (CompiledCode& code = *entry->second; code.record->osr_bci == bci) return admit(code) ? code.entry : nullptr;
    }
    return nullptr;
  }

  const void* pass_entry_barrier(Method& method) {
    // While the collector has the lock for a pass over all code, a call does without it and leaves the barrier up.
    // Relaxed: either path is right at any time.
    if ((are_barriers_held() || load_stale_root.load(std::memory_order_relaxed)) && !is_snapshot_barrier_on()) {
      if (CompiledCode* code = method.compiled.load_acquire()) {
        update_constants(*code);
        return code->entry;
      }
    }
    MutexLock lock(mutex_);
    CompiledCode* code = method.compiled.load_relaxed();
    if (!code || !admit(*code)) return method.entry.load_relaxed();
    if (!are_barriers_held()) method.entry.store_release(code->entry);
    return code->entry;
  }

  Ref publish_anchor(CompiledCode& code, Ref anchor) {
    MutexLock lock(mutex_);
    if (Ref other = find_anchor(code)) return other;
    // The frame may move to a thread that a sweep's handshake has passed.
    code.record->may_be_running.store(true, std::memory_order_relaxed);
    if (Ref* handle = code.record->anchor.load_relaxed())
      reset_weak_handle(handle, anchor);
    else
      code.record->anchor.store_release(new_weak_handle(anchor));
    return anchor;
  }

  bool retire(CompiledCode& code) {
    MutexLock lock(mutex_);
    return retire_locked(code);
  }

  bool break_dependents_of(Ref call_site) {
    uintptr_t fact = 0;
    {
      MutexLock lock(mutex_);
      fact = call_site_fact.get(call_site);
    }
    return fact != 0 && break_dependents(fact);
  }

  // Returns whether frames need patching.
  bool break_dependents(uintptr_t fact) {
    MutexLock lock(mutex_);
    auto found = dependents_.find(fact);
    if (found == dependents_.end()) return false;
    bool must_patch = false;
    // Code that another thread has broken stays listed until its frames are patched, so that this one waits for that.
    std::erase_if(found->second, [&](CompiledCode* code) NO_THREAD_SAFETY_ANALYSIS {
      CompilationRecord& record = *code->record;
      uint64_t broken_in = record.broken_in_round.load(std::memory_order_relaxed);
      if (broken_in != 0 && broken_in <= patched_rounds_) return true;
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

  bool retire_cold_code() {
    int64_t now = monotonic_nanos();
    MutexLock lock(mutex_);
    if (now < next_search_for_cold_code_) return false;
    next_search_for_cold_code_ = now + kNanosToGoCold;
    for (CompiledCode* code : all_) {
      if (!code->record->is_entrant) continue;
      if (!std::exchange(code->record->was_entered, false)) {
        withdraw(*code);
        code->method->calls_left.store_relaxed(calls_while_profiling());
        log_retirement(*code, "cold");
      } else if (!code->record->osr_bci) {
        code->method->entry.store_relaxed(frame_transitions.enter_through_barrier);  // Relaxed: it publishes nothing.
      }
    }
    return true;
  }

  void sweep(Thread& self, bool is_urgent) {
    {
      MutexLock lock(mutex_);
      // Code that goes on running must not cost a handshake after every compilation.
      size_t enough = is_urgent ? 1 : std::max(kRetiredBytesWorthSweeping, 2 * retired_bytes_after_sweep_);
      if (is_sweeping_ || retired_bytes_ < enough) return;
      is_sweeping_ = true;
      // Relaxed, here and below: the handshake orders these accesses.
      for (CompiledCode* code : all_)
        code->record->may_be_running.store(code->record->is_entrant || may_have_frozen_frames(*code),
                                           std::memory_order_relaxed);
    }
    handshake_all(self, [](Thread& thread) {
      for_each_compiled_frame(thread, [](CompiledFrame frame) {
        frame.code().record->may_be_running.store(true, std::memory_order_relaxed);
      });
    });
    MutexLock lock(mutex_);
    is_sweeping_ = false;
    std::vector<CompiledCode*> dead = all_;
    std::erase_if(dead,
                  [](CompiledCode* code) { return code->record->may_be_running.load(std::memory_order_relaxed); });
    unlist(dead);
    for (CompiledCode* code : dead) {
      for (const Ref& constant : code->constants) keep_alive(load_root(&constant));
      destroy_code(code);
    }
    retired_bytes_after_sweep_ = retired_bytes_;
  }

  // A frame keeps its code's constants alive, so code that has lost one is not running.
  void sweep_weak(FunctionRef<bool(Ref*)> update, bool young_only) override {
    MutexLock lock(mutex_);
    std::vector<CompiledCode*> dead;
    for (CompiledCode* code : young_only ? with_young_constants_ : all_) {
      bool has_lost_one = false;
      for (Ref& constant : code->constants) has_lost_one |= !update(&constant);
      if (has_lost_one) dead.push_back(code);
    }
    unlist(dead);
    std::ranges::for_each(dead, destroy_code);
    // An old object that a mixed pause leaves in place is young again.
    if (!young_only) with_young_constants_ = all_;
    std::erase_if(with_young_constants_, [](CompiledCode* code) {
      return std::ranges::none_of(code->constants, [](const Ref& root) {
        Ref constant = load_root(&root);
        return constant && the_heap->is_young(constant);
      });
    });
  }

  void prepare_barriers(FunctionRef<bool(Ref)> is_concerned, bool young_only) override {
    MutexLock lock(mutex_);
    are_barriers_held_.store(true, std::memory_order_relaxed);
    for (CompiledCode* code : young_only ? with_young_constants_ : all_) {
      // Relaxed: the end of the pause publishes it.
      if (code->method->compiled.load_relaxed() == code && std::ranges::any_of(code->constants, is_concerned))
        code->method->entry.store_relaxed(frame_transitions.enter_through_barrier);
    }
  }
  void raise_barriers() override { are_barriers_held_.store(false, std::memory_order_relaxed); }

  // The barrier has let nobody into such code, but a compiler thread may be looking at its size.
  void sweep_dead(Thread& self) override {
    std::vector<CompiledCode*> dead;
    for (size_t position = SIZE_MAX; position > 0; self.poll()) {
      MutexLock lock(mutex_);
      std::vector<CompiledCode*> found;
      for (CompiledCode* code : slice_before(position)) {
        if (std::ranges::any_of(code->constants, has_died)) found.push_back(code);
      }
      unlist(found);
      dead.insert(dead.end(), found.begin(), found.end());
    }
    if (dead.empty()) return;
    handshake_all(self, [](Thread&) {});
    for (CompiledCode* code : dead) {
      destroy_code(code);
      self.poll();
    }
  }

  void unload_classes(UnloadingPace& pace) override { unload_profiles(pace); }

 private:
  uintptr_t fact_of(const Assumption& assumption, const jit::Constants& constants) REQUIRES(mutex_) {
    if (assumption.kind == Assumption::Kind::kNoSubclass) return fact_about(assumption.klass);
    if (assumption.kind == Assumption::Kind::kNotOverridden) return fact_about(assumption.method);
    Ref site = constants.at(assumption.call_site);
    if (call_site_fact.get(site) == 0) call_site_fact.set(site, 2 * numbered_call_sites_++ + 1);
    return call_site_fact.get(site);
  }

  // Between prepare_barriers() and the pause, passing a barrier does not lift it. Relaxed: it is set under the lock,
  // and cleared in the pause.
  bool are_barriers_held() const { return are_barriers_held_.load(std::memory_order_relaxed); }

  // Moves `position` to the start of the slice. Unlisting what a slice yields is a pass over all code, so slices are
  // few.
  std::span<CompiledCode*> slice_before(size_t& position) REQUIRES(mutex_) {
    constexpr size_t kFewestCodesPerSlice = 64, kMostSlices = 64;
    size_t end = std::min(position, all_.size());
    position = end - std::min(end, std::max(kFewestCodesPerSlice, all_.size() / kMostSlices));
    return std::span(all_).subspan(position, end - position);
  }

  // Before entrant code is entered. False if it has been retired instead.
  bool admit(CompiledCode& code) REQUIRES(mutex_) {
    code.record->was_entered = true;
    update_constants(code);
    if (!is_snapshot_barrier_on()) return true;
    if (std::ranges::all_of(code.constants, [](const Ref& root) {
          Ref constant = load_root(&root);
          return !constant || revive(constant);
        }))
      return true;
    retire_for_dead_constant(code);
    return false;
  }

  void retire_for_dead_constant(CompiledCode& code) REQUIRES(mutex_) {
    if (retire_locked(code)) log_retirement(code, "a constant has died");
  }

  bool retire_locked(CompiledCode& code) REQUIRES(mutex_) {
    if (!code.record->is_entrant) return false;
    withdraw(code);
    on_code_retired(*code.method);
    return true;
  }

  // Retires entrant code without holding that against its method.
  void withdraw(CompiledCode& code) REQUIRES(mutex_) {
    code.record->is_entrant = false;
    retired_bytes_ += code.blob.size();
    Method& method = *code.method;
    if (code.record->osr_bci) {
      auto [first, end] = osr_entries_.equal_range(&method);
      osr_entries_.erase(std::find_if(first, end, [&](const auto& entry) { return entry.second == &code; }));
    } else {
      method.compiled.store_relaxed(nullptr);
      method.entry.store_relaxed(frame_transitions.enter_interpreter);
    }
  }

  // Afterwards nothing leads to that code, not even a collection.
  void unlist(std::vector<CompiledCode*>& dead) REQUIRES(mutex_) {
    if (dead.empty()) return;
    std::ranges::sort(dead);
    auto is_dead = [&](CompiledCode* code) { return std::ranges::binary_search(dead, code); };
    std::erase_if(all_, is_dead);
    std::erase_if(with_young_constants_, is_dead);
    std::unordered_set<uintptr_t> facts;
    for (CompiledCode* code : dead) {
      retire_for_dead_constant(*code);
      retired_bytes_ -= code->blob.size();
      facts.insert(code->record->facts.begin(), code->record->facts.end());
    }
    for (uintptr_t fact : facts) {
      std::erase_if(dependents_[fact], is_dead);
      if (dependents_[fact].empty()) dependents_.erase(fact);
    }
  }

  std::atomic<bool> are_barriers_held_ = false;
  Mutex mutex_;
  // Code only ever moves towards the front, so a walk from the back misses none while it lets go of the lock.
  std::vector<CompiledCode*> all_ GUARDED_BY(mutex_);
  std::vector<CompiledCode*> with_young_constants_ GUARDED_BY(mutex_);
  std::unordered_map<uintptr_t, std::vector<CompiledCode*>> dependents_ GUARDED_BY(mutex_);  // By fact.
  int64_t numbered_call_sites_ GUARDED_BY(mutex_) = 0;
  std::unordered_multimap<const Method*, CompiledCode*> osr_entries_ GUARDED_BY(mutex_);
  // Handshakes that patch frames.
  uint64_t begun_rounds_ GUARDED_BY(mutex_) = 0;
  uint64_t patched_rounds_ GUARDED_BY(mutex_) = 0;
  int64_t next_search_for_cold_code_ GUARDED_BY(mutex_) = 0;
  bool is_sweeping_ GUARDED_BY(mutex_) = false;
  // Of the retired code in all_.
  size_t retired_bytes_ GUARDED_BY(mutex_) = 0;
  size_t retired_bytes_after_sweep_ GUARDED_BY(mutex_) = 0;
};

// Never destroyed: daemon threads outlive static destructors.
CodeRegistry& code_registry() {
  static auto* registry = new CodeRegistry;
  return *registry;
}

}  // namespace

bool install_code(CompiledCode* code, uint32_t number, const jit::GraphRequest& request,
                  const jit::Constants& constants) {
  code->record = new CompilationRecord{number, request.osr_bci, request.pipeline, {}};
  constants.copy_used_to(code->constants);
  if (code_registry().install(code, constants)) return true;
  // It counts as a recompilation, so that the compiler in the end stops assuming what changes faster than it compiles.
  on_code_retired(*code->method);
  destroy_code(code);
  return false;
}

const void* find_osr_entry(const Method& method, uint32_t bci) { return code_registry().find_osr_entry(method, bci); }

void retire_code(CompiledCode& code, std::string_view why) {
  if (code_registry().retire(code)) log_retirement(code, why);
}

const void* pass_entry_barrier(Method& method) { return code_registry().pass_entry_barrier(method); }

Ref publish_anchor(CompiledCode& code, Ref anchor) { return code_registry().publish_anchor(code, anchor); }

void sweep_retired_code(Thread& self) { code_registry().sweep(self, false); }

void reclaim_cold_code(Thread& self) {
  if (code_registry().retire_cold_code()) code_registry().sweep(self, true);
}

void on_class_added(Thread& self, Class& klass) {
  if (klass.is_interface() || !klass.super) return;
  // Whatever else was assumed of the supertypes had been broken before the superclass was published.
  bool must_patch = code_registry().break_dependents(fact_about(klass.super));
  for (uint32_t slot = 0; slot < klass.super->vtable_length; ++slot) {
    const Method* inherited = klass.super->vtable()[slot];
    if (klass.vtable()[slot] != inherited) must_patch |= code_registry().break_dependents(fact_about(inherited));
  }
  if (must_patch) code_registry().patch_broken_frames(self);
}

void on_call_site_changed(Thread& self, Ref call_site) {
  if (code_registry().break_dependents_of(call_site)) code_registry().patch_broken_frames(self);
}

RootSource& compiled_code_roots() { return code_registry(); }

}  // namespace weft
