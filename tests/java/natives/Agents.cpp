// The native methods that an agent of Agents.java wraps.
#include <jni.h>

extern "C" JNIEXPORT jint JNICALL Java_Agents_00024Native1_found(JNIEnv*, jclass) { return 1; }

extern "C" JNIEXPORT void JNICALL Java_Agents_00024Native1_register(JNIEnv* env, jclass self) {
  jint (*two)(JNIEnv*, jclass) = [](JNIEnv*, jclass) { return 2; };
  JNINativeMethod entry{const_cast<char*>("registered"), const_cast<char*>("()I"), reinterpret_cast<void*>(two)};
  env->RegisterNatives(self, &entry, 1);
}
