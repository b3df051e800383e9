// A program that embeds the VM through the invocation API. Its argument is the path of libjvm.so.
#include <dlfcn.h>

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

}  // namespace

int main(int count, char** arguments) {
  void* library = count == 2 ? dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL) : nullptr;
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

  EXPECT(vm->DestroyJavaVM() == JNI_OK);
  EXPECT(list_created(&listed, 1, &created) == JNI_OK && created == 0);
  return failed_expectations == 0 ? 0 : 1;
}
