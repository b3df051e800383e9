#include <fmt/core.h>

#include <random>
#include <thread>
#include <utility>

#include "gc/access.h"
#include "objects/code_cache.h"
#include "objects/loader_data.h"
#include "sync/lock_word.h"
#include "sync/locking.h"
#include "tests/jit/machine.h"
#include "tests/jit/random_graph.h"
#include "threads/handshake.h"

namespace weft::jit {
namespace {

class GeneratedCodeTest : public MachineTest {
 protected:
  template <typename T>
  void check_division(std::string_view type, std::string_view suffix, T divisor, std::mt19937_64& random) {
    using Unsigned = std::make_unsigned_t<T>;
    constexpr T kLeast = std::numeric_limits<T>::min(), kGreatest = std::numeric_limits<T>::max();
    auto method_for = [&](std::string_view opcode) -> Method& {
      return compile(
          fmt::format("b0:\n v0 = Parameter.{0}\n v1 = {1}.{0} v0 {2}{3}\n Return v1", type, opcode, divisor, suffix));
    };
    Method &quotient = method_for("Div"), &remainder = method_for("Rem");
    auto top = static_cast<Unsigned>(kGreatest / divisor * divisor);
    for (Unsigned near : {Unsigned{0}, Unsigned(kLeast), Unsigned(divisor), top, 0 - top, Unsigned(random())}) {
      for (Unsigned step : {Unsigned(-1), Unsigned{0}, Unsigned{1}}) {
        auto dividend = static_cast<T>(near + step);
        bool wraps = dividend == kLeast && divisor == -1;
        ASSERT_EQ(result_of<T>(quotient, dividend), wraps ? kLeast : dividend / divisor) << dividend << "/" << divisor;
        ASSERT_EQ(result_of<T>(remainder, dividend), wraps ? 0 : dividend % divisor) << dividend << "%" << divisor;
      }
    }
  }

  void give_buffer(size_t size) {
    self->tlab.top = allocate_low<std::byte>(size);
    self->tlab.end = self->tlab.top + size;
  }
};

TEST_F(GeneratedCodeTest, DividesByConstants) {
  std::mt19937_64 random(1);
  for (int i = -130; i < 500; ++i) {
    int64_t divisor = i < 130 ? i : interesting_value(Type::kLong, random()) >> random() % 2 * (i % 60);
    if (divisor != 0) check_division<int64_t>("long", "L", divisor, random);
    if (auto narrow = static_cast<int32_t>(divisor)) check_division<int32_t>("int", "", narrow, random);
  }
}

TEST_F(GeneratedCodeTest, EncodesReferencesAndDirtiesTheirCards) {
  if (kEncodingBase != 0) GTEST_SKIP() << "AddressSanitizer displaces the heap, and such a build never compiles";
  Class& klass = new_class();
  Ref holder = new_object(klass), first = new_object(klass), second = new_object(klass);
  auto expect_stored = [&](Ref expected) {
    EXPECT_EQ(load_field<Ref>(holder, 12), expected);
    EXPECT_EQ(std::exchange(*card_of(address_in<Ref>(holder, 12)), kCleanCard), kDirtyCard);
  };
  auto method_for = [&](std::string_view operation) -> Method& {
    return compile(
        fmt::format("b0:\n v0 = Parameter.ref\n v1 = Parameter.ref value=1\n v2 = Parameter.ref value=2\n"
                    " v3 = {} value=12 memory=L\n Return v3",
                    operation));
  };
  for (bool use_extensions : {true, false}) {
    flags.UseCpuExtensions = use_extensions;
    run(compile("b0:\n v0 = Parameter.ref\n v1 = Parameter.ref value=1\n Store v0 0 v1 value=12 memory=L\n Return"),
        holder, first);
    EXPECT_EQ(result_of<Ref>(method_for("Load.ref v0 0"), holder), first);
    expect_stored(first);
    EXPECT_EQ(result_of<Ref>(method_for("GetAndSet.ref v0 0 v2"), holder, first, second), first);
    expect_stored(second);
    Method& compare_and_set = method_for("CompareAndSet.int v0 0 v1 v2");
    EXPECT_EQ(result_of<int>(compare_and_set, holder, first, holder), 0);
    EXPECT_EQ(result_of<int>(compare_and_set, holder, second, first), 1);
    expect_stored(first);
    EXPECT_EQ(result_of<Ref>(method_for("CompareAndExchange.ref v0 0 v1 v2"), holder, first, second), first);
    expect_stored(second);
  }
}

TEST_F(GeneratedCodeTest, AllocatesInTheBufferUntilItIsFull) {
  Class &klass = new_class(), &chars = new_class();
  chars.instance_size = 12;
  chars.element_shift = 1;
  allocate_slowly = [](Thread& thread, const Class& wanted, int32_t length) -> Ref {
    Ref object = current().new_object(wanted);
    if (length < -1) thread.pending_exception = object;
    return object;
  };
  for (bool is_constant : {true, false}) {
    std::string_view operand = is_constant ? "$0L" : "v0";
    Method& instance =
        compile(fmt::format("b0:\n v0 = Parameter.long\n v1 = New.ref {} state=[@0]\n Return v1", operand), {&klass});
    Method& array = compile(fmt::format("b0:\n v0 = Parameter.long\n v1 = Parameter.int value=1\n"
                                        " v2 = NewArray.ref {} v1 state=[@7 v1]\n Return v2",
                                        operand),
                            {&chars});
    give_buffer(48);
    std::byte* start = self->tlab.top;
    Ref made = result_of<Ref>(array, &chars, 3);
    EXPECT_EQ(to_slot(made), to_slot(start));
    EXPECT_EQ(made->klass(), &chars);
    EXPECT_EQ(array_length(made), 3);

    Outcome negative = run(array, &chars, -2);
    ASSERT_EQ(negative.kind, Outcome::kDeoptimized);
    EXPECT_EQ(negative.reason, kNoReason);
    EXPECT_EQ(from_slot<int>(negative.scopes[0].values[0]), -2);

    made = result_of<Ref>(instance, &klass);
    EXPECT_EQ(to_slot(made), to_slot(start + 24));
    EXPECT_EQ(made->klass(), &klass);
    made = result_of<Ref>(instance, &klass);
    EXPECT_GT(to_slot(made), to_slot(self->tlab.end));
    EXPECT_EQ(self->tlab.top, self->tlab.end);
  }
}

TEST_F(GeneratedCodeTest, SubtypeTestsAgreeWithTheClasses) {
  Class &root = new_class(), &child = new_class(&root), &sibling = new_class(&root), &grandchild = new_class(&child);
  Class &first = *allocate_low<Class>(), &second = *allocate_low<Class>();
  first.depth = second.depth = Class::kSecondary;
  Class* supers[] = {&first, &second};
  grandchild.secondary_supers = supers;
  sibling.secondary_supers = second.secondary_supers = std::span(supers).last(1);
  for (Class* klass : {&grandchild, &sibling, &second}) klass->index_secondary_supers();
  EXPECT_TRUE(grandchild.is_subtype_of(&first) && grandchild.is_subtype_of(&second) && !sibling.is_subtype_of(&first));
  Method& dynamic = compile(
      "b0:\n v0 = Parameter.long\n v1 = Parameter.long value=1\n v2 = Test.int v0 v1 if=notsubtype\n Return v2");
  for (Class* super : {&root, &child, &sibling, &grandchild, &first, &second}) {
    Method& constant = compile(
        "b0:\n v0 = Parameter.ref\n v1 = ClassOf.long v0\n v2 = Test.int v1 $0L if=subtype\n Return v2", {super});
    for (Class* klass : {&root, &child, &sibling, &grandchild}) {
      Ref object = new_object(*klass);
      object->class_word.store_relaxed(object->class_word.load_relaxed() | ~kClassMask);
      EXPECT_EQ(result_of<int>(constant, object), klass->is_subtype_of(super));
      EXPECT_EQ(result_of<int>(dynamic, klass, super), !klass->is_subtype_of(super));
    }
  }
}

TEST_F(GeneratedCodeTest, SelectsFromInterfacesThatShareAPlace) {
  Class &interface = new_class(), &rival = new_class(), &alone = new_class(), &crowded = new_class(),
        &stranger = new_class();
  interface.depth = rival.depth = Class::kSecondary;
  interface.access_flags = kAccInterface;
  Method &resolved = *allocate_low<Method>(), **firsts = allocate_low<Method*>(16),
         **seconds = allocate_low<Method*>(16);
  firsts[1] = allocate_low<Method>();
  seconds[1] = allocate_low<Method>();
  resolved.holder = &interface;
  resolved.dispatch_index = 1;
  ItableEntry entries[] = {{&interface, firsts}, {&interface, seconds}, {&rival, firsts}};
  alone.itable = std::span(entries).first(1);
  crowded.itable = std::span(entries).last(2);
  stranger.itable = std::span(entries).last(1);
  Method& select =
      compile("b0:\n v0 = Parameter.long\n v1 = SelectInterface.long v0 value=$0\n Return v1", {&resolved});
  const std::pair<Class*, Method*> cases[] = {{&alone, firsts[1]}, {&crowded, seconds[1]}, {&stranger, nullptr}};
  for (auto [klass, expected] : cases) {
    klass->index_secondary_supers();
    EXPECT_EQ(result_of<Method*>(select, klass), expected);
    EXPECT_EQ(klass->select(&resolved), expected);
  }
}

TEST_F(GeneratedCodeTest, LocksAsTheRuntimeDoes) {
  Method& enter = compile("b0:\n v0 = Parameter.ref\n MonitorEnter v0 state=[@0]\n Return");
  Method& exit = compile("b0:\n v0 = Parameter.ref\n MonitorExit v0 reason=4 state=[@0]\n Return");
  Ref first = new_object(new_class()), second = new_object(new_class());
  uint32_t unlocked = kThinBit | static_cast<uint32_t>(identity_hash(self, first)) << kLockPayloadShift;
  // Enough to outgrow the lock stack, both recursive and interleaved.
  std::vector<Ref> order(300, first);
  for (size_t i = 2; i < order.size(); i += 3) order[i] = second;
  for (Ref object : order) run(enter, object);
  EXPECT_EQ(self->locks.top - self->locks.base, 300);
  EXPECT_EQ(first->lock_word.load_relaxed(), unlocked | kHeldBit);
  for (size_t i = order.size(); i-- > 0;) {
    ASSERT_TRUE(holds_lock(self, order[i]));
    ASSERT_EQ(run(exit, order[i]).kind, Outcome::kReturned);
  }
  EXPECT_EQ(first->lock_word.load_relaxed(), unlocked);
  EXPECT_EQ(second->lock_word.load_relaxed(), self->locks.bias);
  EXPECT_EQ(run(exit, first).reason, 4);

  Class& unbiased = new_class();
  unbiased.is_never_biased = true;
  Ref fresh = new_object(*second->klass()), thin = new_object(unbiased), fenced = new_object(unbiased);
  fenced->lock_word = kThinBit | kFencedBit;
  for (auto [object, after] : {std::pair{fresh, self->locks.bias}, {thin, kThinBit}, {fenced, kThinBit | kFencedBit}}) {
    run(enter, object);
    EXPECT_EQ(object->lock_word.load_relaxed(), after | kHeldBit);
    EXPECT_EQ(run(exit, object).kind, Outcome::kReturned);
    EXPECT_EQ(object->lock_word.load_relaxed(), after);
    EXPECT_EQ(self->locks.top, self->locks.base);
  }
}

TEST_F(GeneratedCodeTest, AHandshakeStopsALoopAndDeoptimizesIt) {
  auto& is_looping = *allocate_low<std::atomic<int>>();
  Method& spin = compile(R"(
b0:
  v0 = Parameter.double
  v1 = Parameter.ref value=2
  Jump -> b1
b1:
  Store $0L 0 1 memory=I mode=opaque
  Poll state=[0x40 @9 v0 _ | -5][0x80 @3 call locked=v1]
  Jump -> b1
)",
                         {&is_looping});
  std::thread requester([&] {
    AttachedThread other;
    while (is_looping.load(std::memory_order_relaxed) == 0) std::this_thread::yield();
    handshake(other, [&] { return &*self; }, [](Thread& target) { newest_frame(target).patch_for_deoptimization(); });
  });
  Ref object = new_object(new_class());
  Outcome outcome = run(spin, 2.5, object);
  {
    SafeRegion safe(self);
    requester.join();
  }
  ASSERT_EQ(outcome.scopes.size(), 2U);
  const Scope &outer = outcome.scopes[0], &inner = outcome.scopes[1];
  EXPECT_TRUE(to_slot(outer.method) == 0x80 && outer.bci == 3 && outer.is_in_call && outer.locked == object);
  EXPECT_TRUE(to_slot(inner.method) == 0x40 && inner.bci == 9 && !inner.is_in_call && inner.local_count == 2);
  EXPECT_EQ(inner.values, (std::vector<Slot>{to_slot(2.5), 0, to_slot(-5)}));
}

int64_t patch_and_throw(Thread& self, int32_t patches, Ref exception) {
  if (patches) CompiledFrame(newest_frame(self).caller().return_slot()).patch_for_deoptimization();
  self.pending_exception = exception;
  return 77;
}

TEST_F(GeneratedCodeTest, CallsReturnUnwindOrDeoptimize) {
  Method& callee = compile(
      "b0:\n v0 = Parameter.int\n v1 = Parameter.ref value=1\n"
      " v2 = CallRuntime.long v0 v1 value=$0 state=[@0]\n Return v2",
      {address_of(patch_and_throw)});
  auto caller = [&](std::string_view on_throw, std::string_view ending) -> Method& {
    return compile(fmt::format("b0:\n v0 = Parameter.int\n v1 = Parameter.ref value=1\n"
                               " v2 = Call.long $0L v0 v1 throw={} state=[@5 v1]\n {}\n Return v2",
                               on_throw, ending),
                   {&callee});
  };
  Method &unwinds = caller("unwind", ""), &deoptimizes = caller("deoptimize", "");
  Method& catches = caller("catch", "Catch -> b1 b2\nb2:\n v3 = TakeException.ref\n Return v3\nb1:");
  Ref exception = new_object(new_class());
  for (Method* method : {&unwinds, &deoptimizes, &catches}) {
    EXPECT_EQ(result_of<int64_t>(*method, 0, nullptr), 77);
    Outcome patched = run(*method, 1, nullptr);
    EXPECT_TRUE(patched.kind == Outcome::kDeoptimized && patched.result == 77 && patched.reason == kNoReason);
    EXPECT_EQ(run(*method, 1, exception).kind, method == &unwinds ? Outcome::kThrew : Outcome::kDeoptimized);
    EXPECT_EQ(self->pending_exception, exception);
  }
  EXPECT_EQ(run(unwinds, 0, exception).kind, Outcome::kThrew);
  EXPECT_EQ(run(deoptimizes, 0, exception).scopes.at(0).values.at(0), to_slot(exception));
  EXPECT_EQ(result_of<Ref>(catches, 0, exception), exception);
  EXPECT_EQ(self->pending_exception, nullptr);
  EXPECT_EQ(run(compile("b0:\n v0 = Parameter.ref\n Poll state=[@0]\n Throw v0"), exception).kind, Outcome::kThrew);
  EXPECT_EQ(self->pending_exception, exception);
}

TEST_F(GeneratedCodeTest, AFullStackSendsTheCallToTheInterpreter) {
  Method& recurse = compile(R"(
b0:
  v0 = Parameter.int
  v1 = Parameter.long value=1
  v2 = Add.int v0 1
  Call v1 v2 v1 state=[@0]
  Return
)");
  Outcome outcome = run(recurse, 0, &recurse);
  EXPECT_EQ(outcome.kind, Outcome::kInterpreted);
  EXPECT_EQ(from_slot<int>(outcome.result), (self->stack_base - self->stack_limit) / 2);
}

TEST(CodeCache, MergesWhatIsFreed) {
  CompiledCode owner;
  size_t used = code_cache_used_bytes();
  std::vector<std::span<std::byte>> blobs;
  for (std::span<std::byte> blob; !(blob = allocate_code(kMiB, &owner)).empty();) blobs.push_back(blob);
  ASSERT_GT(blobs.size(), 4U);
  EXPECT_EQ(find_code_owner(&blobs[1].back()), &owner);
  free_code(blobs[1]);
  free_code(blobs[3]);
  EXPECT_EQ(find_code_owner(&blobs[1].back()), nullptr);
  EXPECT_TRUE(allocate_code(2 * kMiB, &owner).empty());
  free_code(blobs[2]);
  std::span<std::byte> merged = allocate_code(3 * kMiB, &owner);
  EXPECT_EQ(merged.data(), blobs[1].data());
  blobs.erase(blobs.begin() + 1, blobs.begin() + 4);
  blobs.push_back(merged);
  for (std::span<std::byte> blob : blobs) free_code(blob);
  EXPECT_EQ(code_cache_used_bytes(), used);
  EXPECT_EQ(find_code_owner(&owner), nullptr);
}

}  // namespace
}  // namespace weft::jit
