// A program that embeds the VM through the invocation API. Its argument is the path of libjvm.so. A second one,
// "exit" or "abort", ends it through System.exit or FatalError instead of DestroyJavaVM.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <future>
#include <thread>

#include "tests/java/natives/expect.h"

namespace {

std::string system_property(JNIEnv* env, const char* key) {
  jclass system = env->FindClass("java/lang/System");
  jmethodID get = env->GetStaticMethodID(system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;");
  return text_of(env, env->CallStaticObjectMethod(system, get, env->NewStringUTF(key)));
}

// Detaching releases a monitor that the thread still holds.
void visit_from_another_thread(JavaVM* vm, jobject lock) {
  for (int visit = 0; visit < 2; ++visit) {
    JNIEnv *env, *again;
    EXPECT(vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr) == JNI_OK);
    EXPECT(vm->AttachCurrentThread(reinterpret_cast<void**>(&again), nullptr) == JNI_OK && again == env);
    EXPECT(system_property(env, "embedded") == "yes");
    EXPECT(env->MonitorEnter(lock) == JNI_OK);
    EXPECT(vm->DetachCurrentThread() == JNI_OK);
    EXPECT(vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_21) == JNI_EDETACHED);
  }
}

// Returns the path of a new file that a shutdown hook deletes.
std::string make_file_until_shutdown(JNIEnv* env) {
  jclass file = env->FindClass("java/io/File");
  jmethodID create =
      env->GetStaticMethodID(file, "createTempFile", "(Ljava/lang/String;Ljava/lang/String;)Ljava/io/File;");
  jobject made = env->CallStaticObjectMethod(file, create, env->NewStringUTF("embedder"), nullptr);
  env->CallVoidMethod(made, env->GetMethodID(file, "deleteOnExit", "()V"));
  return text_of(env, env->CallObjectMethod(made, env->GetMethodID(file, "getPath", "()Ljava/lang/String;")));
}

std::string printed;
int exit_status_told = -1;

jint print_hook(FILE*, const char* format, va_list arguments) {
  char line[1024];
  int length = std::vsnprintf(line, sizeof line, format, arguments);
  printed += line;
  return length;
}

void exit_hook(jint status) { exit_status_told = status; }

void abort_hook() {
  EXPECT(printed.find("FATAL ERROR in native method: given up") != std::string::npos);
  _exit(failed_expectations == 0 ? 0 : 1);
}

// As a runtime with a collector of its own may do.
void unprotect_on_faults() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* info, void*) { mprotect(info->si_addr, 1, PROT_READ); };
  sigaction(SIGSEGV, &action, nullptr);
}

// The VM waits for a user thread, and for no daemon. The result is set just before the user thread detaches.
std::future<void> leave_threads_attached(JavaVM* vm) {
  std::promise<void> daemon_attached, user_attached, user_done;
  std::future<void> daemon = daemon_attached.get_future(), user = user_attached.get_future(),
                    done = user_done.get_future();
  std::thread([vm, attached = std::move(daemon_attached)]() mutable {
    void* env;
    EXPECT(vm->AttachCurrentThreadAsDaemon(&env, nullptr) == JNI_OK);
    attached.set_value();
    for (;;) pause();
  }).detach();
  std::thread([vm, attached = std::move(user_attached), finished = std::move(user_done)]() mutable {
    JNIEnv* env;
    EXPECT(vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr) == JNI_OK);
    attached.set_value();
    for (int i = 0; i < 5; ++i) collect_garbage(env);
    finished.set_value();
    vm->DetachCurrentThread();
  }).detach();
  daemon.wait();
  user.wait();
  return done;
}

// The status is 0 only if the exit handler runs and is kept out of the VM.
void exit_through_java(JavaVM* vm, JNIEnv* env) {
  static JavaVM* const exiting = vm;
  std::atexit([] {
    void* found;
    EXPECT(exit_status_told == 4);
    EXPECT(exiting->GetEnv(&found, JNI_VERSION_21) == JNI_EDETACHED);
    EXPECT(exiting->AttachCurrentThread(&found, nullptr) == JNI_ERR);
    _exit(failed_expectations == 0 ? 0 : 1);
  });
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "exit", "(I)V"), 4);
}

}  // namespace

int main(int count, char** arguments) {
  void* library = count >= 2 ? dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL) : nullptr;
  if (!library) return 2;
  auto* create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(library, "JNI_CreateJavaVM"));
  auto* list_created = reinterpret_cast<decltype(&JNI_GetCreatedJavaVMs)>(dlsym(library, "JNI_GetCreatedJavaVMs"));

  JavaVM *vm, *listed;
  JNIEnv *env, *found;
  jsize created;
  EXPECT(list_created(&listed, 1, &created) == JNI_OK && created == 0);

  JavaVMOption options[] = {{const_cast<char*>("-Dembedded=yes"), nullptr},
                            {const_cast<char*>("-Xmx32m"), nullptr},
                            {const_cast<char*>("-Xnot-an-option"), nullptr},
                            {const_cast<char*>("-Xcheck:jni"), nullptr},
                            {const_cast<char*>("vfprintf"), reinterpret_cast<void*>(print_hook)},
                            {const_cast<char*>("exit"), reinterpret_cast<void*>(exit_hook)},
                            {const_cast<char*>("abort"), reinterpret_cast<void*>(abort_hook)}};
  unprotect_on_faults();
  JavaVMInitArgs init{0x7fff0000, std::size(options), options, JNI_TRUE};
  EXPECT(create(&vm, reinterpret_cast<void**>(&env), &init) == JNI_EVERSION);
  init.version = JNI_VERSION_21;
  if (create(&vm, reinterpret_cast<void**>(&env), &init) != JNI_OK) return 3;

  EXPECT(list_created(&listed, 1, &created) == JNI_OK && created == 1 && listed == vm);
  EXPECT(create(&listed, reinterpret_cast<void**>(&found), &init) == JNI_EEXIST);
  EXPECT(vm->GetEnv(reinterpret_cast<void**>(&found), JNI_VERSION_1_8) == JNI_OK && found == env);
  EXPECT(vm->GetEnv(reinterpret_cast<void**>(&found), 0x000f0000) == JNI_EVERSION);
  EXPECT(system_property(env, "embedded") == "yes");
  EXPECT(!env->NewLongArray(100'000'000) && threw(env, "java/lang/OutOfMemoryError"));

  jobject lock = env->NewGlobalRef(env->NewStringUTF("lock"));
  collect_garbage(env);
  std::thread(visit_from_another_thread, vm, lock).join();
  EXPECT(env->MonitorEnter(lock) == JNI_OK && env->MonitorExit(lock) == JNI_OK);

  EXPECT(*static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) == 0);

  if (count > 2) {
    std::string_view(arguments[2]) == "abort" ? env->FatalError("given up") : exit_through_java(vm, env);
    return 5;
  }
  std::string path = make_file_until_shutdown(env);
  EXPECT(access(path.c_str(), F_OK) == 0);
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), "left pending");
  std::future<void> user_thread = leave_threads_attached(vm);
  EXPECT(vm->DestroyJavaVM() == JNI_OK);
  EXPECT(user_thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready);
  EXPECT(access(path.c_str(), F_OK) != 0);
  EXPECT(list_created(&listed, 1, &created) == JNI_OK && created == 0);
  return failed_expectations == 0 ? 0 : 1;
}
