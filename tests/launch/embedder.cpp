// A program that embeds the VM through the invocation API. Its argument is the path of libjvm.so. With a second
// argument it ends through System.exit instead of DestroyJavaVM.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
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

// The status is 0 only if the exit handler runs and is kept out of the VM.
void exit_through_java(JavaVM* vm, JNIEnv* env) {
  static JavaVM* const exiting = vm;
  std::atexit([] {
    void* found;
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
                            {const_cast<char*>("-Xnot-an-option"), nullptr}};
  JavaVMInitArgs init{0x7fff0000, 3, options, JNI_TRUE};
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

  if (count > 2) {
    exit_through_java(vm, env);
    return 5;
  }
  std::string path = make_file_until_shutdown(env);
  EXPECT(access(path.c_str(), F_OK) == 0);
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), "left pending");
  EXPECT(vm->DestroyJavaVM() == JNI_OK);
  EXPECT(access(path.c_str(), F_OK) != 0);
  EXPECT(list_created(&listed, 1, &created) == JNI_OK && created == 0);
  return failed_expectations == 0 ? 0 : 1;
}
