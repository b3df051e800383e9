// The native methods of Outside.java.
#include <jni.h>
#include <unistd.h>

extern "C" {

JNIEXPORT void Java_Outside_increment(JNIEnv* env, jclass outside) {
  jfieldID count = env->GetStaticFieldID(outside, "count", "I");
  env->SetStaticIntField(outside, count, env->GetStaticIntField(outside, count) + 1);
}

JNIEXPORT void Java_Outside_incrementUnderMonitor(JNIEnv* env, jclass outside) {
  env->MonitorEnter(outside);
  Java_Outside_increment(env, outside);
  env->MonitorExit(outside);
}

JNIEXPORT void Java_Outside_hang(JNIEnv*, jclass) { pause(); }
}
