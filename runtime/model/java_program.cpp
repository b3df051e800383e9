#include "runtime/model/java_program.h"

#include <fmt/core.h>

#include "base/clock.h"
#include "runtime/interpreter/calls.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "runtime/threading/thread_object.h"

namespace weft::model {
namespace {

// A null `runner` makes it terminated.
void show_as_running(Ref thread_object, Thread* runner) {
  ThreadObject(thread_object).set_sync(runner ? &sync_of(*runner) : nullptr);
  ThreadObject(thread_object).set_status(runner ? ThreadStatus::kRunnable : ThreadStatus::kTerminated);
}

}  // namespace

Result<> JavaProgram::set_up(Thread& self, Ref harness, Ref threads, int64_t deadline) {
  ObjectNames& names = world_.names;
  auto method = [&](std::string_view name, std::string_view descriptor) {
    return harness->klass()->find_method(intern(name), intern(descriptor));
  };
  new_run_ = method("newRun", "()Ljava/lang/Object;");
  act_ = method("act", "(Ljava/lang/Object;I)V");
  outcome_ = method("outcome", "(Ljava/lang/Object;)Ljava/lang/String;");
  WEFT_CHECK(new_run_ && act_ && outcome_);
  auto actors = static_cast<size_t>(array_length(threads) - 1);
  if (actors > kMaxThreads)
    return throw_new(self, kIllegalArgumentException, "The model runs at most {} actors", kMaxThreads);

  Rooted kept_harness(self, harness), kept_threads(self, threads);
  auto thread_object = [&](size_t index) { return load_element<Ref>(kept_threads.get(), index); };
  Rooted clock(self, TRY(new_primitive_array(self, BasicType::kLong, 1)));
  std::unique_ptr<ControlledThread> controlled = ControlledThread::create(self);
  if (!controlled) return throw_out_of_memory(self, Exhausted::kHeap);
  main_ = std::make_unique<ModelThread>(world_, ObjectNames::kNoActor, names.name_of(self, thread_object(actors)),
                                        std::move(controlled));
  show_as_running(thread_object(actors), &main_->controlled().thread());
  for (size_t actor = 0; actor < actors; ++actor) {
    ModelThread* thread = world_.thread_for(self, names.name_of(self, thread_object(actor)));
    if (!thread) return throw_out_of_memory(self, Exhausted::kHeap);
    show_as_running(thread_object(actor), &thread->controlled().thread());
    actor_names_.push_back(to_utf8(ThreadObject(thread_object(actor)).name()));
  }
  harness_ = names.name_of(self, kept_harness.get());
  world_.clock = names.name_of(self, clock.get());
  names.relabel(world_.clock, "clock");
  world_.first_time = {monotonic_nanos(), epoch_nanos()};
  world_.deadline = deadline;
  return {};
}

JavaProgram::~JavaProgram() {
  if (!main_) return;
  main_->controlled().act_as([&] {
    world_.heap.end_run();
    show_as_running(world_.names.object(main_->thread_object()), nullptr);
    for (ThreadId actor = 0; actor < actor_count(); ++actor)
      show_as_running(world_.names.object(world_.threads[actor]->thread_object()), nullptr);
    world_.names.forget_all();
  });
}

void JavaProgram::restart() {
  world_.is_concluding = false;
  for (ThreadId child = actor_count(); child < world_.threads.size(); ++child) world_.threads[child]->stop();
  main_->start([this](Thread& self) -> Result<> {
    world_.heap.end_run();
    world_.names.forget_new_objects();
    run_ = world_.names.name_of(self, TRY(call<Ref>(self, *new_run_, world_.names.object(harness_))));
    return {};
  });
  failure_to_begin_.reset();
  if (ActionKind kind = main_->pending().kind; kind != ActionKind::kEnd) {
    failure_to_begin_ = {.kind = main_->pending().is_last() ? kind : ActionKind::kSpin};
    return;
  }
  for (ThreadId actor = 0; actor < actor_count(); ++actor) {
    world_.threads[actor]->start([this, actor](Thread& self) {
      return call(self, *act_, world_.names.object(harness_), world_.names.object(run_), static_cast<int32_t>(actor));
    });
  }
}

const Action& JavaProgram::pending_action(ThreadId thread) const {
  return failure_to_begin_ ? *failure_to_begin_ : world_.threads[thread]->pending();
}

uint32_t JavaProgram::number_of(std::string text) {
  auto [entry, is_new] = text_numbers_.try_emplace(text, static_cast<uint32_t>(texts_.size()));
  if (is_new) texts_.push_back(std::move(text));
  return entry->second;
}

Snapshot JavaProgram::snapshot(ThreadId id) {
  ModelThread& thread = failure_to_begin_ ? *main_ : *world_.threads[id];
  Snapshot taken{};
  thread.controlled().act_as(
      [&] { taken = {thread.fingerprint(), number_of(thread.position()), number_of(std::string(thread.remark()))}; });
  return taken;
}

void JavaProgram::advance(ThreadId id, Value result) {
  ModelThread& thread = *world_.threads[id];
  if (thread.pending().kind == ActionKind::kStart) world_.threads[thread.pending().location]->start_as_child();
  thread.advance(result);
}

Result<> JavaProgram::find_outcome(Thread& self, std::span<const FinalValue> memory, std::string& outcome) {
  for (auto [location, value] : memory) world_.heap.write(self, world_.heap[location], value);
  Rooted run(self, world_.names.object(run_));
  auto ask = [&]() -> Result<> {
    Ref text = TRY(call<Ref>(self, *outcome_, world_.names.object(harness_), run.get()));
    outcome = text ? to_utf8(text) : "null";
    return {};
  };
  if (!world_.has_finalizers) return ask();
  // Finalizers run on a real thread, once nothing names their objects, and the arbiter may wait for them.
  world_.heap.end_run();
  world_.names.forget_new_objects();
  return main_->unobserved(ask);
}

Conclusion JavaProgram::conclude(std::span<const FinalValue> memory) {
  std::string outcome;
  world_.is_concluding = true;
  main_->start([&](Thread& self) { return find_outcome(self, memory, outcome); });
  switch (main_->pending().kind) {
    case ActionKind::kEnd: return {Ending::kCompleted, outcome};
    case ActionKind::kThrow: return {Ending::kThrew, fmt::format("the arbiter threw {}", main_->remark())};
    case ActionKind::kGiveUp: return {Ending::kUnknown, std::string(main_->remark())};
    default: return {Ending::kEndless, "the arbiter never ends"};
  }
}

const char* JavaProgram::doubt_about_progress() const {
  if (world_.has_finalizers) return "an actor may be waiting for a finalizer, which runs outside the model";
  return world_.reads_thread_states ? "an actor may be waiting for Thread.getState(), which shows no blocking here"
                                    : nullptr;
}

std::string JavaProgram::thread_name(ThreadId thread) const {
  if (failure_to_begin_) return "a constructor";
  return thread < actor_count() ? actor_names_[thread] : world_.names.label(world_.threads[thread]->thread_object());
}

}  // namespace weft::model
