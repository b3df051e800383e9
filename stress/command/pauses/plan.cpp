#include "stress/command/pauses/plan.h"

#include <fmt/format.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "stress/command/failure.h"
#include "stress/command/home.h"
#include "stress/pauses/analysis/quantities.h"

namespace weft::command {
namespace {

constexpr size_t kLargestLoadSize = 1024 * kGiB, kSmallestLoadHeap = 64 * kMiB;
constexpr int64_t kShortestTickNanos = 100'000;
// A request is not interrupted, so this bounds how far the load can overrun its time.
constexpr size_t kLargestRequest = kGiB;

int64_t checked_duration(std::string_view option, const std::string& text) {
  if (const std::optional<int64_t> nanos = pauses::parse_duration(text)) return *nanos;
  throw Failure("{} needs a time such as 500us, 5ms, 10s or 2h, not '{}'", option, text);
}

size_t checked_size(std::string_view option, const std::string& text) {
  if (const std::optional<size_t> bytes = parse_size(text); bytes && *bytes <= kLargestLoadSize) return *bytes;
  throw Failure("{} needs a size such as 512m or 2g, of at most 1t, not '{}'", option, text);
}

std::string checked_collector(const std::string& word) {
  for (const char* name : {"G1", "Z", "Parallel", "Serial"}) {
    if (strcasecmp(word.c_str(), name) == 0) return name;
  }
  throw Failure("--collector knows g1, z, parallel and serial, not '{}'", word);
}

LoadSettings checked_load(const PausesOptions& options) {
  LoadSettings load{.live_set = checked_size("--live-set", options.live_set),
                    .allocation_rate = checked_size("--allocation-rate", options.allocation_rate),
                    .request_rate = options.request_rate,
                    .threads = options.threads,
                    .warm_up = checked_duration("--warm-up", options.warm_up),
                    .duration = checked_duration("--duration", options.duration)};
  load.heap =
      options.heap.empty() ? std::max(3 * load.live_set, kSmallestLoadHeap) : checked_size("--heap", options.heap);
  if (load.duration == 0) throw Failure("--duration must be more than 0");
  if (load.heap <= load.live_set) throw Failure("--heap must be larger than --live-set, which is {}", options.live_set);
  if (load.allocation_rate / load.request_rate > kLargestRequest)
    throw Failure("each request would allocate over 1g: lower --allocation-rate or raise --request-rate");
  return load;
}

std::filesystem::path checked_hotspot(const std::filesystem::path& jdk) {
  std::filesystem::path java = jdk / "bin" / "java";
  if (access(java.c_str(), X_OK) != 0) throw Failure("--against needs a JDK's home, but there is no {}", java.string());
  if (std::filesystem::exists(jdk / ".weft"))
    throw Failure("--against needs a JDK with HotSpot, but {} runs Weft", jdk.string());
  return java;
}

std::string describe_load_size(size_t bytes) { return fmt::format("{:g} MiB", static_cast<double>(bytes) / kMiB); }

}  // namespace

PausesPlan::PausesPlan(const PausesOptions& options)
    : program(options.program),
      vm_options(options.vm_options),
      noise_nanos(checked_duration("--noise", options.noise)),
      tick_nanos(checked_duration("--tick", options.tick)) {
  if (tick_nanos < kShortestTickNanos) throw Failure("--tick must be at least 100us");
  if (program.empty()) load = checked_load(options);
  if (options.budget) budget = checked_duration("--fail-over", *options.budget);

  std::vector<std::string> collectors;
  for (const std::string& word : options.collectors) {
    const std::string name = checked_collector(word);
    if (std::count(collectors.begin(), collectors.end(), name) > 0) throw Failure("--collector names {} twice", word);
    collectors.push_back(name);
  }
  if (collectors.empty()) collectors.emplace_back();
  for (const std::string& collector : collectors) vms.push_back({true, java_launcher(), collector});
  if (options.against.empty()) return;
  const std::filesystem::path hotspot = checked_hotspot(options.against);
  for (const std::string& collector : collectors) vms.push_back({false, hotspot, collector});
}

std::string PausesPlan::subject() const {
  const std::string options = fmt::format("{}{}", vm_options.empty() ? "" : " ", fmt::join(vm_options, " "));
  if (!load) return fmt::format("java{} {}", options, fmt::join(program, " "));
  return fmt::format("Bundled load: {} requests/s on {} thread{}, allocating {}/s, with {} live in a heap of {}{}",
                     load->request_rate, load->threads, load->threads == 1 ? "" : "s",
                     describe_load_size(load->allocation_rate), describe_load_size(load->live_set),
                     describe_load_size(load->heap), options);
}

}  // namespace weft::command
