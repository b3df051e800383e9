#include <jni.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <thread>

extern "C" {

JNIEXPORT void Java_NativeThreads_runAttachedThread(JNIEnv* env, jclass holder, jobject lock) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  jmethodID called_back = env->GetStaticMethodID(holder, "calledBack", "()V");
  auto* shared_holder = static_cast<jclass>(env->NewGlobalRef(holder));
  jobject shared_lock = env->NewGlobalRef(lock);
  std::thread([&] {
    JNIEnv* own = nullptr;
    vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&own), nullptr);
    own->MonitorEnter(shared_lock);
    own->MonitorEnter(shared_lock);
    own->CallStaticVoidMethod(shared_holder, called_back);
    vm->DetachCurrentThread();
  }).join();
  env->DeleteGlobalRef(shared_holder);
  env->DeleteGlobalRef(shared_lock);
}

// Leaves room for everything but a very large stack.
JNIEXPORT void Java_NativeThreads_limitAddressSpace(JNIEnv*, jclass, jboolean limited) {
  constexpr rlim_t kRoom = rlim_t{512} << 20;
  rlim_t mapped_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages;
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = limited ? mapped_pages * static_cast<rlim_t>(getpagesize()) + kRoom : limit.rlim_max;
  setrlimit(RLIMIT_AS, &limit);
}
}
