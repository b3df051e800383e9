// Threads rewire graphs at random while collections run, and compare them with a model outside the heap. Each thread
// changes only its own vertices, but hangs them from one table that all share, and reads the others' through it.
#include <random>
#include <thread>
#include <unordered_map>
#include <vector>

#include "gc/global_handles.h"
#include "tests/gc/test_heap.h"

namespace weft {
namespace {

struct MutationSetting {
  const char* name;
  size_t heap_size, young_size;
  int workers;
  int64_t stress_interval;
  int steps;
  bool runs_out = false;
  int markers = 0;  // With any, concurrent cycles run back to back.
  bool is_colored = false;
};

class GraphMutationTest : public HeapTest, public testing::WithParamInterface<MutationSetting> {
 protected:
  static constexpr size_t kThreads = 4, kRootsPerThread = 3000;

  // A vertex is a node whose number is also in its lock word, with an array of edges on the left and a payload on the
  // right. Number 0 stands for null.
  class Mutator {
   public:
    Mutator(GraphMutationTest& test, size_t index, uint32_t seed) : test_(test), index_(index), random_(seed + index) {}

    void run(int steps) {
      for (int step = 1; step <= steps && !HasFailure(); ++step) {
        thread_->poll();
        size_t choice = below(1000);
        if (choice < 600)
          add_vertex();
        else if (choice < 900)
          rewire();
        else if (choice < 997)
          read_foreign_vertex();
        else
          hold_pinned();
        if (step % (steps / 4) == 0) compare_with_model();
      }
      test_.heap_->retire_tlab(thread_);
    }

   private:
    struct Place {
      Ref array;
      size_t index;
      int64_t* expected;
    };

    size_t below(size_t bound) { return random_() % bound; }
    static size_t payload_length(int64_t number) { return number % 1999 == 0 ? 140 * kKiB : 1 + number * 7 % 600; }
    Place root(size_t i) { return {load_root(test_.table_), i * kThreads + index_, &roots_[i]}; }

    Place random_place() {
      Place place = root(below(kRootsPerThread));
      for (size_t depth = below(6); depth > 0 && *place.expected != 0; --depth) {
        std::vector<int64_t>& edges = edges_[*place.expected];
        size_t edge = below(edges.size());
        place = {load_field<Ref>(load_element<Ref>(place.array, place.index), kLeft), edge, &edges[edge]};
      }
      return place;
    }

    void add_vertex() {
      auto number = static_cast<int64_t>(edges_.size());
      size_t degree = number % 3001 == 0 ? 34'000 : number % 211 == 0 ? 1500 : 1 + below(4);
      Rooted edges(thread_, test_.try_array(thread_, *test_.reference_array_, degree));
      Rooted payload(thread_, test_.try_array(thread_, *test_.byte_array_, payload_length(number)));
      Ref vertex = test_.try_instance(thread_, *test_.node_);
      if (!edges.get() || !payload.get() || !vertex) return drop_some_roots();
      store_element<int8_t>(payload.get(), payload_length(number) - 1, static_cast<int8_t>(number));
      vertex->lock_word.store_relaxed(static_cast<uint32_t>(number));
      store_field<int64_t>(vertex, number_offset(), number);
      store_field<Ref>(vertex, kLeft, edges.get());
      store_field<Ref>(vertex, right_offset(), payload.get());
      edges_.emplace_back(degree);
      Place place = random_place();
      store_element<Ref>(place.array, place.index, vertex);
      *place.expected = number;
    }

    void drop_some_roots() {
      EXPECT_TRUE(GetParam().runs_out) << "the heap ran out";
      for (size_t i = below(2); i < kRootsPerThread; i += 2) {
        store_element<Ref>(root(i).array, root(i).index, nullptr);
        roots_[i] = 0;
      }
    }

    void rewire() {
      Place from = random_place(), to = random_place();
      if (below(2) == 0)
        copy_references(from.array, from.index, to.array, to.index, 1);
      else
        store_element<Ref>(to.array, to.index, load_element<Ref>(from.array, from.index));
      *to.expected = *from.expected;
    }

    static void check_contents(Ref vertex) {
      int64_t number = number_of(vertex);
      ASSERT_EQ(vertex->lock_word.load_relaxed(), number);
      Ref payload = load_field<Ref>(vertex, right_offset());
      ASSERT_EQ(static_cast<size_t>(array_length(payload)), payload_length(number));
      ASSERT_EQ(load_element<int8_t>(payload, payload_length(number) - 1), static_cast<int8_t>(number));
    }

    void read_foreign_vertex() {
      if (Ref vertex = load_element<Ref>(load_root(test_.table_), below(kThreads * kRootsPerThread)))
        check_contents(vertex);
    }

    void hold_pinned() {
      Place place = random_place();
      Rooted vertex(thread_, load_element<Ref>(place.array, place.index));
      Ref address = vertex.get();
      if (!address) return;
      test_.heap_->pin(address);
      if (below(GetParam().markers > 0 ? 200 : 40) == 0)
        test_.heap_->collect(thread_, CollectionCause::kExplicit);
      else
        for (int i = 0; i < 50; ++i) add_vertex();
      EXPECT_EQ(vertex.get(), address);
      test_.heap_->unpin(address);
    }

    void compare_with_model() {
      std::unordered_map<int64_t, Ref> seen;
      std::vector<Place> places;
      places.reserve(kRootsPerThread);
      for (size_t i = 0; i < kRootsPerThread; ++i) places.push_back(root(i));
      while (!places.empty()) {
        Place place = places.back();
        places.pop_back();
        Ref vertex = load_element<Ref>(place.array, place.index);
        ASSERT_EQ(vertex ? number_of(vertex) : 0, *place.expected);
        if (!vertex) continue;
        auto [entry, is_new] = seen.emplace(*place.expected, vertex);
        ASSERT_EQ(entry->second, vertex) << "two copies of one vertex";
        if (!is_new) continue;
        check_contents(vertex);
        std::vector<int64_t>& edges = edges_[*place.expected];
        for (size_t i = 0; i < edges.size(); ++i) places.push_back({load_field<Ref>(vertex, kLeft), i, &edges[i]});
      }
      test_.compared_vertices_ += seen.size();
    }

    GraphMutationTest& test_;
    const size_t index_;
    std::mt19937_64 random_;
    AttachedThread thread_;
    std::vector<int64_t> roots_ = std::vector<int64_t>(kRootsPerThread);
    std::vector<std::vector<int64_t>> edges_{1};
  };

  Ref* table_ = nullptr;
  std::atomic<size_t> compared_vertices_ = 0;
};

TEST_P(GraphMutationTest, MatchesTheModel) {
  const MutationSetting& setting = GetParam();
  auto seed = static_cast<uint32_t>(testing::UnitTest::GetInstance()->random_seed());
  std::printf("Repeat with --gtest_random_seed=%u\n", seed);
  flags.NewSize = flags.MaxNewSize = setting.young_size;
  flags.MaxTenuringThreshold = seed % 4;
  flags.StressMoveInterval = setting.stress_interval;
  is_concurrent_ = flags.StressConcurrentCycles = setting.markers > 0;
  flags.UseZGC = setting.is_colored;
  flags.ConcGCThreads = setting.markers;
  start(setting.heap_size, setting.workers);
  table_ = new_global_handle(references(kThreads * kRootsPerThread));
  {
    SafeRegion safe(self_);
    std::vector<std::jthread> threads(kThreads);
    for (size_t i = 0; i < kThreads; ++i)
      threads[i] = std::jthread([=, this] { Mutator(*this, i, seed).run(setting.steps); });
  }
  EXPECT_GT(compared_vertices_, 1000U);
  delete_global_handle(table_);
  collect_full();
  EXPECT_EQ(heap_->used_bytes(), 0U);
}

INSTANTIATE_TEST_SUITE_P(
    Heaps, GraphMutationTest,
    testing::Values(MutationSetting{"OneWorker", 64 * kMiB, 2 * kMiB, 1, 0, 20'000},
                    MutationSetting{"ManyWorkers", 64 * kMiB, 4 * kMiB, 8, 0, 40'000},
                    MutationSetting{"TightHeap", 6 * kMiB, 0, 4, 0, 20'000, true},
                    MutationSetting{"OneMarker", 64 * kMiB, 0, 2, 0, 20'000, false, 1},
                    MutationSetting{"ManyMarkers", 64 * kMiB, 0, 8, 0, 20'000, false, 4},
                    MutationSetting{"MarkingInATightHeap", 6 * kMiB, 0, 4, 0, 10'000, true, 1},
                    MutationSetting{"MoveStress", 32 * kMiB, 0, 4, 500, 2000},
                    MutationSetting{"Colored", 32 * kMiB, 2 * kMiB, 2, 0, 40'000, false, 0, true},
                    MutationSetting{"ColoredBackToBack", 64 * kMiB, 0, 4, 0, 20'000, false, 4, true},
                    MutationSetting{"ColoredInATightHeap", 6 * kMiB, 0, 2, 0, 20'000, true, 0, true}),
    [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace weft
