// The library that `weft pauses` preloads into `java`. Its thread joins the VM as a daemon and allocates a small object
// at each tick, so it waits for whatever a thread of the program would. It needs nothing but JNI: it works in any
// VM, however the program is launched, and loads no class.
#include <dlfcn.h>
#include <fcntl.h>
#include <jni.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "stress/pauses/ticker.h"

namespace weft::pauses {
namespace {

constexpr const char* kMeterName = "Hiccup Meter";
constexpr useconds_t kMicrosBetweenLooks = 2000;
constexpr size_t kSamplesPerWrite = PIPE_BUF / sizeof(DelaySample);
constexpr int64_t kNanosBetweenWrites = 50 * kNanosPerMilli;

constinit int samples_file = -1;
constinit int64_t tick_period = 0;

JavaVM* await_vm() {
  for (;; usleep(kMicrosBetweenLooks)) {
    const auto list = reinterpret_cast<decltype(&JNI_GetCreatedJavaVMs)>(dlsym(RTLD_DEFAULT, "JNI_GetCreatedJavaVMs"));
    JavaVM* vm = nullptr;
    if (jsize count = 0; list && list(&vm, 1, &count) == JNI_OK && count > 0) return vm;
  }
}

// Returns if nobody reads the samples any more.
void measure_hiccups(JNIEnv& env) {
  Ticker ticker(tick_period);
  std::array<DelaySample, kSamplesPerWrite> samples{};
  for (size_t count = 0;;) {
    const DelaySample sample = ticker.tick([&] {
      if (jobject object = env.NewByteArray(0))
        env.DeleteLocalRef(object);
      else
        env.ExceptionClear();
    });
    samples[count++] = sample;
    // The program may exit at any moment, which must not take a hiccup with it.
    if (count < samples.size() && sample.nanos < kNanosPerMilli && sample.due - samples[0].due < kNanosBetweenWrites)
      continue;
    if (TEMP_FAILURE_RETRY(write(samples_file, samples.data(), count * sizeof sample)) < 0) return;
    count = 0;
  }
}

void* run_meter(void*) {
  pthread_setname_np(pthread_self(), kMeterName);
  JavaVM* vm = await_vm();
  JavaVMAttachArgs options{JNI_VERSION_1_8, const_cast<char*>(kMeterName), nullptr};
  JNIEnv* env = nullptr;
  if (vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&env), &options) != JNI_OK) return nullptr;
  measure_hiccups(*env);
  vm->DetachCurrentThread();
  return nullptr;
}

// Before main(), while there is one thread. Neither the program nor its children see the meter's variables.
[[gnu::constructor]] void start_meter() {
  const char* path = getenv(kSamplesVariable);
  const char* period = getenv(kPeriodVariable);
  if (!path || !period) return;
  tick_period = std::strtoll(period, nullptr, 10);
  samples_file = open(path, O_WRONLY | O_CLOEXEC);
  if (const char* preload = getenv(kPreloadVariable))
    setenv("LD_PRELOAD", preload, 1);
  else
    unsetenv("LD_PRELOAD");
  for (const char* name : {kSamplesVariable, kPeriodVariable, kPreloadVariable}) unsetenv(name);
  if (pthread_t thread{}; samples_file >= 0 && pthread_create(&thread, nullptr, run_meter, nullptr) == 0)
    pthread_detach(thread);
}

}  // namespace
}  // namespace weft::pauses
