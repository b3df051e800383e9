#include <jni.h>

namespace {
jweak weak_global;
}

extern "C" {

JNIEXPORT void JNICALL Java_ConcurrentClearing_holdWeakly(JNIEnv* env, jclass, jobject object) {
  weak_global = env->NewWeakGlobalRef(object);
}

JNIEXPORT jboolean JNICALL Java_ConcurrentClearing_isWeakGlobalCleared(JNIEnv* env, jclass) {
  return env->IsSameObject(weak_global, nullptr);
}

JNIEXPORT jobject JNICALL Java_ConcurrentClearing_weakGlobal(JNIEnv* env, jclass) {
  return env->NewLocalRef(weak_global);
}

JNIEXPORT jobject JNICALL Java_ConcurrentClearing_referentThroughJni(JNIEnv* env, jclass, jobject reference) {
  return env->GetObjectField(reference,
                             env->GetFieldID(env->GetObjectClass(reference), "referent", "Ljava/lang/Object;"));
}
}
