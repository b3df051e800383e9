#include "runtime/model/model_thread.h"

#include <utility>

#include "base/clock.h"
#include "gc/heap.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/entry.h"
#include "runtime/loading/known.h"
#include "runtime/support/backtrace.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/failure_summary.h"

namespace weft::model {
namespace {

constexpr uint64_t kMaxTurns = uint64_t{1} << 21;

constinit KnownMethod child_run("java/lang/Thread", "run", "()V");
constinit KnownMethod child_exit("java/lang/Thread", "exit", "()V");

}  // namespace

ModelThread* ModelWorld::thread_for(Thread& self, ObjectName thread_object) {
  for (const auto& thread : threads) {
    if (thread->thread_object() == thread_object) return thread.get();
  }
  std::unique_ptr<ControlledThread> controlled =
      threads.size() < kMaxThreads ? ControlledThread::create(self) : nullptr;
  if (!controlled) return nullptr;
  auto id = static_cast<ThreadId>(threads.size());
  return threads.emplace_back(std::make_unique<ModelThread>(*this, id, thread_object, std::move(controlled))).get();
}

ModelThread::ModelThread(ModelWorld& world, ThreadId id, ObjectName thread_object,
                         std::unique_ptr<ControlledThread> controlled)
    : world_(world),
      id_(id),
      thread_object_(thread_object),
      controlled_(std::move(controlled)),
      self_(controlled_->thread()) {
  self_.jni_functions = jni_function_table();
  self_.observer = this;
}

ModelThread::~ModelThread() {
  stop();
  controlled_->act_as([&] { the_heap->retire_tlab(self_); });
}

void ModelThread::stop() {
  controlled_->begin(nullptr);
  controlled_->act_as([&] { self_.current_object = self_.carrier_object = nullptr; });
}

void ModelThread::start(std::function<Result<>(Thread&)> body) {
  upcalls_ = 0;
  private_values_ = progress_ = new_objects_ = 0;
  loop_.restart();
  is_disturbed_ = has_new_temporary_ = false;
  thread_ids_made_ = 0;
  temporaries_.clear();
  reached_through_finals_.clear();
  held_monitors_.clear();
  remark_ = {};
  final_position_.clear();
  body_ = std::move(body);
  controlled_->begin([this] {
    self_.current_object = self_.carrier_object = world_.names.object(thread_object_);
    if (body_(self_).ok()) finish(ActionKind::kEnd);
    Ref exception = take_exception(self_);
    if (std::optional<Activation> origin = origin_of(exception))
      final_position_ = source_position(*origin->method, origin->bci);
    failure_ = describe_failure(exception);
    finish(ActionKind::kThrow, failure_);
  });
  controlled_->resume();
}

void ModelThread::start_as_child() {
  start([this](Thread& self) -> Result<> {
    for (KnownMethod* known : {&child_run, &child_exit}) {
      Method* method = TRY(known->get(self));
      TRY(call_virtual(self, *method, self.carrier_object));
    }
    on_thread_end(self);
    return {};
  });
}

void ModelThread::advance(Value result) {
  result_ = result;
  controlled_->resume();
}

Value ModelThread::perform(Action action) {
  if (is_disturbed_) finish(ActionKind::kGiveUp);
  bool blocks = action.kind == ActionKind::kPark || action.kind == ActionKind::kWake;
  if (is_alone() && (!blocks || action.may_time_out)) return kTimedOut;
  action.new_objects = std::exchange(new_objects_, 0);
  pending_ = action;
  controlled_->yield();
  loop_.restart();
  progress_ = mix(mix(progress_, static_cast<uint64_t>(action.kind)), result_);
  return result_;
}

void ModelThread::finish(ActionKind kind, std::string_view remark) {
  pending_ = {.kind = is_disturbed_ ? ActionKind::kGiveUp : kind};
  remark_ = is_disturbed_ ? "a class initialiser or a loader changes what the actors share" : remark;
  controlled_->yield();
  fatal("a thread of the model went on after its end");
}

Result<> ModelThread::unobserved(FunctionRef<Result<>()> work) {
  ++upcalls_;
  Result<> result = work();
  --upcalls_;
  return result;
}

uint64_t ModelThread::fingerprint() {
  uint64_t sets = 0;
  for (auto [monitor, depth] : held_monitors_) sets += mix(mix(1, monitor), depth);
  for (ObjectName object : reached_through_finals_) sets += mix(2, object);
  for (auto [object, values] : temporaries_) sets += mix(3 + has_new_temporary_, object);
  uint64_t hash = mix(world_.frames.fingerprint(self_), private_values_);
  return pending_.kind == ActionKind::kEnd ? hash : mix(mix(mix(hash, sets), progress_), world_.names.progress_of(id_));
}

std::string ModelThread::position() const {
  return final_position_.empty() ? current_source_position(self_) : final_position_;
}

void ModelThread::on_allocation(Thread& self, Ref object) {
  if (is_unobserved()) return;
  ObjectName name = world_.names.name_new_object(self, object, id_);
  new_objects_ |= object_bit(name);
  // The VM stores the inner arrays of an array of arrays.
  if (!is_alone() && !object->klass()->is_array()) {
    temporaries_.emplace(name, 0);
    has_new_temporary_ = true;
  }
  world_.has_finalizers |= object->klass()->has_finalizer;
}

void ModelThread::free_dead_temporaries() {
  has_new_temporary_ = false;
  std::unordered_map<ObjectName, uint64_t> dead = std::exchange(temporaries_, {});
  world_.frames.for_each_value(self_, [&](Slot slot, BasicType type) {
    if (type == BasicType::kReference)
      temporaries_.insert(dead.extract(world_.names.find(self_, from_slot<Ref>(slot))));
  });
  for (auto [name, values] : dead) {
    private_values_ ^= values;
    world_.names.free_name(self_, name, id_);
  }
}

void ModelThread::on_backward_branch(Thread& self) {
  if (has_new_temporary_ && !is_unobserved()) free_dead_temporaries();
  if (is_inside_vm() || !loop_.count_turn() || is_unobserved()) return;
  if (monotonic_nanos() > world_.deadline) give_up("the time ran out");
  if (loop_.turns() >= kMaxTurns && !is_alone()) give_up("a loop goes on too long without touching anything shared");
  uint64_t state = mix(mix(world_.frames.fingerprint(self), private_values_), unobserved_stores_);
  if (loop_.has_met(state)) finish(ActionKind::kSpin);
}

}  // namespace weft::model
