// CurrentSlots skips what it knows to be unchanged. A plain vector, which skips nothing, must give the same answers.
#include "runtime/classfile/current_slots.h"

#include <gtest/gtest.h>

#include <random>

#include "tests/runtime/classfile/class_builder.h"

namespace weft::classfile_test {
namespace {

using Types = std::vector<VerificationType>;

constexpr uint32_t kModelledFrames = 40, kModelledLocals = 400;

// Mostly tops, so that a frame often suits. `declared` gets the locals of each.
std::vector<Blob> random_frames(std::mt19937& random, std::vector<Types>& declared) {
  std::vector<Blob> frames;
  Types locals;
  auto add_types = [&](Blob& frame, uint32_t count) {
    for (; count > 0; --count) {
      const auto kind = random() % 64 == 0 ? VerificationType::kInteger : VerificationType::kTop;
      locals.emplace_back(kind);
      frame += {kind};
    }
  };
  for (uint32_t i = 0; i < kModelledFrames; ++i) {
    const int change = static_cast<int>(random() % 7) - 3;
    if (i % 16 == 0) {
      locals.clear();
      add_types(frames.emplace_back(Blob{255, U2{0}, U2{kModelledLocals / 2}}), kModelledLocals / 2);
      frames.back() += {U2{0}};
    } else {
      locals.resize(locals.size() + std::min(change, 0));
      add_types(frames.emplace_back(Blob{251 + change, U2{0}}), std::max(change, 0));
    }
    declared.push_back(locals);
  }
  return frames;
}

TEST(CurrentSlots, AgreesWithAVector) {
  const int seed = GTEST_FLAG_GET(random_seed);
  SCOPED_TRACE("seed " + std::to_string(seed));
  std::mt19937 random(seed);
  std::vector<Types> declared;
  Blob code;
  code.bytes.resize(kModelledFrames);
  ClassBuilder builder;
  builder.add_run("()V",
                  {.instructions = code, .max_locals = kModelledLocals, .frames = random_frames(random, declared)});
  TestLoader loader;
  Class& klass = *loader.define(builder);
  auto find_nothing = [](std::string_view) -> Class* { return nullptr; };
  TypeSystem types(klass, find_nothing);
  StackMapTable table(types);
  ASSERT_FALSE(table.read(klass.methods[0], std::vector<uint8_t>(kModelledFrames, kInstructionStart), {}));

  auto suits = [](VerificationType found, VerificationType expected) {
    return found == expected || expected == VerificationType::kTop;
  };
  CurrentSlots slots(table);
  Types model(kModelledLocals);
  int matches = 0, mismatches = 0;
  for (int step = 0; step < 20000; ++step) {
    const uint32_t choice = random() % 16, number = random() % kModelledFrames;
    const StackMapTable::Slots frame = table.frames()[number].locals;
    if (choice == 0) {
      slots.adopt(frame);
      (model = declared[number]).resize(kModelledLocals);
    } else if (choice < 8) {
      const uint32_t position = random() % kModelledLocals;
      slots.set(position, model[position] = random() % 2 ? VerificationType::kFloat : VerificationType::kInteger);
    } else if (std::equal(model.begin(), model.begin() + frame.count, declared[number].begin(), suits)) {
      ++matches;
      ASSERT_EQ(slots.find_mismatch(frame, suits), std::nullopt) << step;
    } else if (choice == 8) {
      ++mismatches;
      // A copy, since a mismatch ends its use.
      const uint32_t position = CurrentSlots(slots).find_mismatch(frame, suits).value_or(frame.count);
      ASSERT_TRUE(position < frame.count && !suits(model[position], declared[number][position])) << step;
    }
    const uint32_t probe = random() % kModelledLocals;
    ASSERT_TRUE(slots[probe] == model[probe]) << step;
  }
  EXPECT_GT(matches, 500);
  EXPECT_GT(mismatches, 200);
}

}  // namespace
}  // namespace weft::classfile_test
