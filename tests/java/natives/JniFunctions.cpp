// The native half of JniFunctions.java.
#include <xmmintrin.h>

#include <cstring>
#include <limits>
#include <thread>

#include "tests/java/natives/expect.h"
#include "tests/java/natives/watched_table.h"

#define NATIVE(result, name) extern "C" JNIEXPORT result JNICALL Java_JniFunctions_##name

namespace {

jclass class_found_on_load;

// Passes its arguments on as a va_list.
template <typename T, typename... Leading>
struct Listed {
  static T call(JNIEnv* env, T (JNIEnv::*function)(Leading..., jmethodID, va_list), Leading... leading,
                jmethodID method, ...) {
    va_list list;
    va_start(list, method);
    T result = (env->*function)(leading..., method, list);
    va_end(list);
    return result;
  }
};

template <typename T>
jvalue as_jvalue(T value) {
  jvalue wrapped;
  std::memset(&wrapped, 0x5a, sizeof wrapped);  // Only the member of the right type may be read.
  std::memcpy(&wrapped, &value, sizeof value);
  return wrapped;
}

// As -ffast-math would.
[[gnu::constructor]] void flush_subnormals() { _mm_setcsr(_mm_getcsr() | 0x8040); }

jint registered_twice(JNIEnv*, jclass, jint value) { return 2 * value; }

}  // namespace

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void*) {
  JNIEnv* env;
  EXPECT(vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_21) == JNI_OK);
  class_found_on_load = static_cast<jclass>(env->NewGlobalRef(env->FindClass("JniFunctions$Base")));
  return JNI_VERSION_21;
}

extern "C" JNIEXPORT void JNICALL JNI_OnUnload(JavaVM* vm, void*) {
  JNIEnv* env;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_21);
  jclass system = env->FindClass("java/lang/System");
  jmethodID set =
      env->GetStaticMethodID(system, "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;");
  env->CallStaticObjectMethod(system, set, env->NewStringUTF("unloaded"), env->NewStringUTF("true"));
}

NATIVE(jint, failures)(JNIEnv*, jclass) { return failed_expectations; }

NATIVE(void, watchTable)(JNIEnv* env, jclass) {
  watch_jni_table(env);
  EXPECT(env->GetVersion() == JNI_VERSION_24);
}

// The embedder calls FatalError.
NATIVE(void, checkAllWereCalled)(JNIEnv*, jclass) {
  for (size_t i = offsetof(JNINativeInterface_, GetVersion) / sizeof(void*); i < kJniTableLength; ++i) {
    if (jni_function_was_called[i] || i == offsetof(JNINativeInterface_, FatalError) / sizeof(void*)) continue;
    std::fprintf(stderr, "function %zu of the table has not been called\n", i);
    ++failed_expectations;
  }
}

// Base.echo returns its first argument, and Derived.echo its second.
#define CHECK_TYPE(Name, T, letter, first, second)                                                          \
  {                                                                                                         \
    const T a = first, b = second;                                                                          \
    const jvalue both[] = {as_jvalue(a), as_jvalue(b)};                                                     \
    jmethodID echo = env->GetMethodID(base, "echo", "(" letter letter ")" letter);                          \
    EXPECT(env->Call##Name##Method(object, echo, a, b) == b);                                               \
    EXPECT(env->Call##Name##MethodA(object, echo, both) == b);                                              \
    EXPECT(Listed<T, jobject>::call(env, &JNIEnv::Call##Name##MethodV, object, echo, a, b) == b);           \
    EXPECT(env->CallNonvirtual##Name##Method(object, base, echo, a, b) == a);                               \
    EXPECT(env->CallNonvirtual##Name##MethodA(object, base, echo, both) == a);                              \
    EXPECT(env->functions->CallNonvirtual##Name##Method(env, object, base, echo, b, a) == b);               \
    jmethodID same = env->GetStaticMethodID(derived, "same", "(" letter ")" letter);                        \
    EXPECT(env->CallStatic##Name##Method(derived, same, a) == a);                                           \
    EXPECT(env->CallStatic##Name##MethodA(derived, same, both + 1) == b);                                   \
    EXPECT(env->functions->CallStatic##Name##Method(env, derived, same, b) == b);                           \
    EXPECT(env->functions->Call##Name##Method(env, object, echo, b, a) == a);                               \
                                                                                                            \
    jfieldID field = env->GetFieldID(derived, "own" #Name, letter);                                         \
    jfieldID shared = env->GetStaticFieldID(derived, "shared" #Name, letter);                               \
    env->Set##Name##Field(object, field, a);                                                                \
    env->SetStatic##Name##Field(derived, shared, b);                                                        \
    EXPECT(env->Get##Name##Field(object, field) == a && env->GetStatic##Name##Field(derived, shared) == b); \
                                                                                                            \
    T##Array array = env->New##Name##Array(3);                                                              \
    T values[] = {a, b, a};                                                                                 \
    env->Set##Name##ArrayRegion(array, 1, 2, values);                                                       \
    T* elements = env->Get##Name##ArrayElements(array, nullptr);                                            \
    EXPECT(env->GetArrayLength(array) == 3 && elements[0] == 0 && elements[1] == a && elements[2] == b);    \
    elements[0] = b;                                                                                        \
    env->Release##Name##ArrayElements(array, elements, JNI_COMMIT);                                         \
    elements[1] = b;                                                                                        \
    env->Release##Name##ArrayElements(array, elements, JNI_ABORT);                                          \
    env->Get##Name##ArrayRegion(array, 0, 3, values);                                                       \
    EXPECT(values[0] == b && values[1] == a && values[2] == b);                                             \
    env->Get##Name##ArrayRegion(array, 2, std::numeric_limits<jsize>::max(), values);                       \
    EXPECT(threw(env, "java/lang/ArrayIndexOutOfBoundsException"));                                         \
  }

NATIVE(void, checkPrimitives)(JNIEnv* env, jclass, jobject object) {
  jclass derived = env->GetObjectClass(object);
  jclass base = env->GetSuperclass(derived);
  EXPECT(env->IsSameObject(base, class_found_on_load));
  CHECK_TYPE(Boolean, jboolean, "Z", JNI_TRUE, JNI_FALSE)
  CHECK_TYPE(Byte, jbyte, "B", -128, 7)
  CHECK_TYPE(Char, jchar, "C", 0xfffe, 'x')
  CHECK_TYPE(Short, jshort, "S", -30000, 9)
  CHECK_TYPE(Int, jint, "I", -2000000000, 11)
  CHECK_TYPE(Long, jlong, "J", -0x123456789abcdef, 13)
  CHECK_TYPE(Float, jfloat, "F", -1.5F, 3e30F)
  CHECK_TYPE(Double, jdouble, "D", -2.25, 1e300)
}
#undef CHECK_TYPE

NATIVE(void, checkObjects)(JNIEnv* env, jclass self) {
  jclass base = class_found_on_load, string = env->FindClass("java/lang/String");
  jstring name = env->NewStringUTF("made");
  jmethodID constructor = env->GetMethodID(base, "<init>", "(Ljava/lang/String;)V");
  jfieldID label = env->GetFieldID(base, "label", "Ljava/lang/String;");
  jvalue argument = as_jvalue(name);
  EXPECT(env->IsSameObject(env->GetObjectField(env->NewObject(base, constructor, name), label), name));
  EXPECT(env->IsSameObject(env->GetObjectField(env->NewObjectA(base, constructor, &argument), label), name));
  jobject bare = env->AllocObject(base);
  EXPECT(env->GetObjectField(bare, label) == nullptr);
  env->SetObjectField(bare, label, name);

  jclass supplier = env->FindClass("java/util/function/Supplier");
  jmethodID get = env->GetMethodID(supplier, "get", "()Ljava/lang/Object;");
  EXPECT(text_of(env, env->CallObjectMethod(bare, get)) == "made");
  EXPECT(env->AllocObject(supplier) == nullptr && threw(env, "java/lang/InstantiationException"));
  EXPECT(env->IsInstanceOf(bare, supplier) && env->IsInstanceOf(nullptr, string) && !env->IsInstanceOf(bare, string));
  EXPECT(env->IsAssignableFrom(base, supplier) && !env->IsAssignableFrom(supplier, base));
  EXPECT(env->GetSuperclass(supplier) == nullptr);
  EXPECT(!env->IsSameObject(env->GetModule(self), env->GetModule(string)) && env->GetModule(self) != nullptr);

  EXPECT(env->FromReflectedMethod(env->ToReflectedMethod(base, constructor, JNI_FALSE)) == constructor);
  EXPECT(env->FromReflectedMethod(env->ToReflectedMethod(supplier, get, JNI_FALSE)) == get);
  EXPECT(env->FromReflectedField(env->ToReflectedField(base, label, JNI_FALSE)) == label);

  jobjectArray array = env->NewObjectArray(2, string, name);
  env->SetObjectArrayElement(array, 0, nullptr);
  EXPECT(!env->GetObjectArrayElement(array, 0) && env->IsSameObject(env->GetObjectArrayElement(array, 1), name));
  env->SetObjectArrayElement(array, 0, bare);
  EXPECT(threw(env, "java/lang/ArrayStoreException"));
  EXPECT(!env->GetObjectArrayElement(array, 2) && threw(env, "java/lang/ArrayIndexOutOfBoundsException"));
  EXPECT(!env->NewIntArray(-1) && threw(env, "java/lang/NegativeArraySizeException"));
  EXPECT(env->IsSameObject(env->FindClass("[Ljava/lang/String;"), env->GetObjectClass(array)));
}

// The forms that checkPrimitives has no type for. As with echo, Base notes the first argument and Derived the second.
NATIVE(void, checkObjectAndVoidCalls)(JNIEnv* env, jclass, jobject object) {
  const JNINativeInterface_& table = *env->functions;
  jclass base = class_found_on_load;
  jobject a = env->NewStringUTF("a"), b = env->NewStringUTF("b");
  const jvalue both[] = {as_jvalue(a), as_jvalue(b)};
  auto is = [&](jobject found, jobject wanted) { return env->IsSameObject(found, wanted); };
  jmethodID echo = env->GetMethodID(base, "echo", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
  EXPECT(is(table.CallObjectMethod(env, object, echo, a, b), b) && is(env->CallObjectMethodA(object, echo, both), b));
  EXPECT(is(table.CallNonvirtualObjectMethod(env, object, base, echo, a, b), a));
  EXPECT(is(env->CallNonvirtualObjectMethod(object, base, echo, b, a), b));
  EXPECT(is(env->CallNonvirtualObjectMethodA(object, base, echo, both), a));
  jmethodID same = env->GetStaticMethodID(base, "same", "(Ljava/lang/Object;)Ljava/lang/Object;");
  EXPECT(is(table.CallStaticObjectMethod(env, base, same, a), a) && is(env->CallStaticObjectMethod(base, same, b), b));
  EXPECT(is(env->CallStaticObjectMethodA(base, same, both), a));

  jfieldID noted = env->GetStaticFieldID(base, "noted", "Ljava/lang/Object;");
  auto has_noted = [&](jobject wanted) {
    jobject found = env->GetStaticObjectField(base, noted);
    env->SetStaticObjectField(base, noted, nullptr);
    return is(found, wanted) && !env->GetStaticObjectField(base, noted);
  };
  jmethodID note = env->GetMethodID(base, "note", "(Ljava/lang/Object;Ljava/lang/Object;)V");
  jmethodID note_static = env->GetStaticMethodID(base, "note", "(Ljava/lang/Object;)V");
  EXPECT((table.CallVoidMethod(env, object, note, a, b), has_noted(b)));
  EXPECT((env->CallVoidMethodA(object, note, both), has_noted(b)));
  EXPECT((table.CallNonvirtualVoidMethod(env, object, base, note, a, b), has_noted(a)));
  EXPECT((env->CallNonvirtualVoidMethod(object, base, note, b, a), has_noted(b)));
  EXPECT((env->CallNonvirtualVoidMethodA(object, base, note, both), has_noted(a)));
  EXPECT((table.CallStaticVoidMethod(env, base, note_static, b), has_noted(b)));
  EXPECT((env->CallStaticVoidMethodA(base, note_static, both), has_noted(a)));
  jobject made = table.NewObject(env, base, env->GetMethodID(base, "<init>", "(Ljava/lang/String;)V"), a);
  EXPECT(is(env->GetObjectField(made, env->GetFieldID(base, "label", "Ljava/lang/String;")), a));

  // Real libraries use the wrong form and ignore the result, which must not become a root.
  env->CallObjectMethod(object, note, a, b);
  env->CallStaticObjectMethod(base, env->GetStaticMethodID(base, "same", "(J)J"), jlong{0x1238});
  collect_garbage(env);
  EXPECT(has_noted(b));
}

NATIVE(void, checkFailedLookups)(JNIEnv* env, jclass) {
  jclass base = class_found_on_load;
  for (const char* name : {"no/Such", "java.lang.String", "", "[", "[Lno/Such;"})
    EXPECT(!env->FindClass(name) && threw(env, "java/lang/NoClassDefFoundError"));
  for (const char* descriptor : {"()V", "(", "", "(Lunclosed)V"})
    EXPECT(!env->GetMethodID(base, "echo", descriptor) && threw(env, "java/lang/NoSuchMethodError"));
  EXPECT(!env->GetMethodID(base, "same", "(I)I") && threw(env, "java/lang/NoSuchMethodError"));
  EXPECT(!env->GetStaticMethodID(base, "echo", "(II)I") && threw(env, "java/lang/NoSuchMethodError"));
  EXPECT(!env->GetMethodID(base, "<init>", "()V") && threw(env, "java/lang/NoSuchMethodError"));
  EXPECT(!env->GetFieldID(base, "sharedInt", "I") && threw(env, "java/lang/NoSuchFieldError"));
  EXPECT(!env->GetStaticFieldID(base, "ownInt", "I") && threw(env, "java/lang/NoSuchFieldError"));
}

NATIVE(void, checkStrings)(JNIEnv* env, jclass) {
  const jchar units[] = {'a', 0, 0xe9, 0x20ac, 0xd83d, 0xde00};
  const std::string encoded = "a\xc0\x80\xc3\xa9\xe2\x82\xac\xed\xa0\xbd\xed\xb8\x80";
  for (jstring string : {env->NewString(units, 6), env->NewStringUTF(encoded.c_str())}) {
    EXPECT(env->GetStringLength(string) == 6 && text_of(env, string) == encoded);
    EXPECT(env->GetStringUTFLength(string) == 14 && env->GetStringUTFLengthAsLong(string) == 14);
    const jchar* copy = env->GetStringChars(string, nullptr);
    EXPECT(std::memcmp(copy, units, sizeof units) == 0);
    env->ReleaseStringChars(string, copy);
    const jchar* critical = env->GetStringCritical(string, nullptr);
    EXPECT(std::memcmp(critical, units, sizeof units) == 0);
    env->ReleaseStringCritical(string, critical);
    char bytes[8];
    env->GetStringUTFRegion(string, 2, 2, bytes);
    EXPECT(std::string(bytes) == "\xc3\xa9\xe2\x82\xac");
  }
  jstring latin = env->NewStringUTF("caf\xc3\xa9");
  jchar region[2];
  env->GetStringRegion(latin, 2, 2, region);
  EXPECT(region[0] == 'f' && region[1] == 0xe9);
  env->GetStringRegion(latin, 3, 2, region);
  EXPECT(threw(env, "java/lang/StringIndexOutOfBoundsException"));
}

NATIVE(void, checkReferences)(JNIEnv* env, jclass self, jobject argument) {
  EXPECT(env->PushLocalFrame(4) == JNI_OK);
  jweak doomed = env->NewWeakGlobalRef(env->NewStringUTF("doomed"));
  jobject global = env->NewGlobalRef(env->NewStringUTF("global"));
  jweak watching = env->NewWeakGlobalRef(global);
  jobject survivor = env->PopLocalFrame(env->NewStringUTF("survivor"));
  jstring deleted = env->NewStringUTF("deleted");
  jweak after_delete = env->NewWeakGlobalRef(deleted);
  env->DeleteLocalRef(deleted);
  collect_garbage(env);
  EXPECT(env->IsSameObject(doomed, nullptr) && !env->NewLocalRef(doomed) && env->IsSameObject(after_delete, nullptr));
  EXPECT(text_of(env, survivor) == "survivor" && text_of(env, watching) == "global");
  EXPECT(text_of(env, argument) == "argument");
  EXPECT(env->GetObjectRefType(argument) == JNILocalRefType && env->GetObjectRefType(survivor) == JNILocalRefType);
  EXPECT(env->GetObjectRefType(global) == JNIGlobalRefType && env->GetObjectRefType(watching) == JNIWeakGlobalRefType);
  env->DeleteGlobalRef(global);
  collect_garbage(env);
  EXPECT(env->IsSameObject(watching, nullptr));
  for (jweak weak : {doomed, watching, after_delete}) env->DeleteWeakGlobalRef(weak);

  EXPECT(env->EnsureLocalCapacity(5000) == JNI_OK && env->EnsureLocalCapacity(-1) != JNI_OK);
  for (int i = 0; i < 5000; ++i) survivor = env->NewLocalRef(survivor);
  EXPECT(text_of(env, survivor) == "survivor");
  env->DeleteLocalRef(self);
  env->DeleteLocalRef(argument);
  env->PushLocalFrame(1);  // Left open.
}

NATIVE(void, checkPendingExceptionSurvives)(JNIEnv* env, jclass, jobject lock, jintArray array) {
  jint* elements = env->GetIntArrayElements(array, nullptr);
  jobject global = env->NewGlobalRef(lock);
  EXPECT(env->MonitorExit(lock) != JNI_OK && threw(env, "java/lang/IllegalMonitorStateException"));
  EXPECT(env->MonitorEnter(lock) == JNI_OK);
  EXPECT(env->ThrowNew(env->FindClass("java/io/IOException"), "kept") == JNI_OK);
  elements[0] = 42;
  env->ReleaseIntArrayElements(array, elements, 0);
  EXPECT(env->MonitorExit(lock) == JNI_OK);
  env->DeleteGlobalRef(global);
  env->PushLocalFrame(1);
  env->PopLocalFrame(nullptr);
  EXPECT(env->ExceptionCheck());
}

NATIVE(jobject, rethrow)(JNIEnv* env, jclass, jobject action) {
  env->CallVoidMethod(action, env->GetMethodID(env->GetObjectClass(action), "run", "()V"));
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  EXPECT(!env->ExceptionCheck() && env->Throw(thrown) == JNI_OK);
  return nullptr;
}

NATIVE(void, describe)(JNIEnv* env, jclass, jthrowable exception) {
  env->Throw(exception);
  env->ExceptionDescribe();
  EXPECT(!env->ExceptionCheck());
}

NATIVE(void, lock)(JNIEnv* env, jclass, jobject object) { EXPECT(env->MonitorEnter(object) == JNI_OK); }
NATIVE(void, unlock)(JNIEnv* env, jclass, jobject object) { EXPECT(env->MonitorExit(object) == JNI_OK); }

NATIVE(jboolean, ownsItself)(JNIEnv* env, jobject self) {
  jclass thread = env->FindClass("java/lang/Thread");
  collect_garbage(env);
  return env->CallStaticBooleanMethod(thread, env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"),
                                      self);
}

// Keeps writing through the pointer until another thread, which collects meanwhile, raises the flag.
NATIVE(void, fillWhileCritical)(JNIEnv* env, jclass, jlongArray array, jobject flag_buffer) {
  watch_jni_table(env);
  auto* flag = static_cast<std::atomic<int32_t>*>(env->GetDirectBufferAddress(flag_buffer));
  auto* elements = static_cast<jlong*>(env->GetPrimitiveArrayCritical(array, nullptr));
  elements[0] = 1;
  flag->store(1);
  while (flag->load() != 2) std::this_thread::yield();
  elements[1] = 2;
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
  EXPECT(!env->ExceptionCheck());
}

NATIVE(jobject, wrapMemory)(JNIEnv* env, jclass, jobject heap_buffer) {
  static char memory[] = "direct";
  jobject buffer = env->NewDirectByteBuffer(memory, 6);
  EXPECT(env->GetDirectBufferAddress(buffer) == memory && env->GetDirectBufferCapacity(buffer) == 6);
  EXPECT(!env->GetDirectBufferAddress(heap_buffer) && env->GetDirectBufferCapacity(heap_buffer) == -1);
  return buffer;
}

NATIVE(jclass, define)(JNIEnv* env, jclass, jobject loader, jbyteArray file) {
  jbyte* bytes = env->GetByteArrayElements(file, nullptr);
  EXPECT(!env->DefineClass(nullptr, loader, bytes, 20) && threw(env, "java/lang/ClassFormatError"));
  jclass defined = env->DefineClass("JniFunctions$Defined", loader, bytes, env->GetArrayLength(file));
  env->ReleaseByteArrayElements(file, bytes, JNI_ABORT);
  return defined;
}

NATIVE(jboolean, isVirtual)(JNIEnv* env, jclass, jobject thread) { return env->IsVirtualThread(thread) == JNI_TRUE; }

NATIVE(void, setRegistered)(JNIEnv* env, jclass self, jboolean wanted) {
  if (!wanted) return EXPECT(env->UnregisterNatives(self) == JNI_OK);
  auto entry = [](const char* name) {
    return JNINativeMethod{const_cast<char*>(name), const_cast<char*>("(I)I"),
                           reinterpret_cast<void*>(&registered_twice)};
  };
  JNINativeMethod missing = entry("missing"), not_native = entry("same"), good = entry("registered");
  EXPECT(env->RegisterNatives(self, &missing, 1) != JNI_OK && threw(env, "java/lang/NoSuchMethodError"));
  EXPECT(env->RegisterNatives(class_found_on_load, &not_native, 1) != JNI_OK);
  EXPECT(threw(env, "java/lang/NoSuchMethodError"));
  EXPECT(env->RegisterNatives(self, &good, 1) == JNI_OK);
}

// Both kinds of register run out, and an odd number of words goes on the stack.
NATIVE(jstring, spill)(JNIEnv* env, jclass, jbyte b, jdouble d1, jchar c, jfloat f1, jshort s, jdouble d2, jlong l,
                       jfloat f2, jobject text, jdouble d3, jboolean z, jfloat f3, jint i, jdouble d4, jobject none,
                       jfloat f4, jdouble d5, jfloat f5, jbyte last) {
  EXPECT(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) % 16 == 0);
  char line[200];
  std::snprintf(line, sizeof line, "%d %d %d %ld %s %d %d %d %d|%g %g %g %g %g|%g %g %g %g %g", b, c, s, l,
                text_of(env, text).c_str(), z, i, none == nullptr, last, d1, d2, d3, d4, d5, f1, f2, f3, f4, f5);
  return env->NewStringUTF(line);
}

// The convention leaves the upper bits of a narrow result undefined.
NATIVE(jlong, asBoolean)(JNIEnv*, jclass, jlong bits) { return bits; }
NATIVE(jlong, asByte)(JNIEnv*, jclass, jlong bits) { return bits; }
NATIVE(jlong, asChar)(JNIEnv*, jclass, jlong bits) { return bits; }
NATIVE(jlong, asShort)(JNIEnv*, jclass, jlong bits) { return bits; }

NATIVE(jfloat, half__F)(JNIEnv*, jclass, jfloat value) { return value / 2; }
NATIVE(jdouble, half__D)(JNIEnv*, jclass, jdouble value) { return value / 2; }
NATIVE(jint, odd_1name_00024)(JNIEnv*, jclass) { return 5; }

NATIVE(void, recurse)(JNIEnv* env, jclass self) {
  env->CallStaticVoidMethod(self, env->GetStaticMethodID(self, "recurse", "()V"));
}

NATIVE(void, runOnNativeThread)(JNIEnv* env, jclass, jobject action) {
  JavaVM* vm;
  EXPECT(env->GetJavaVM(&vm) == JNI_OK);
  jobject shared = env->NewGlobalRef(action);
  std::thread([&] {
    JNIEnv* own;
    EXPECT(vm->GetEnv(reinterpret_cast<void**>(&own), JNI_VERSION_21) == JNI_EDETACHED);
    JavaVMAttachArgs attach{JNI_VERSION_21, const_cast<char*>("attached"), nullptr};
    EXPECT(vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&own), &attach) == JNI_OK);
    own->PushLocalFrame(1);
    EXPECT(own->IsSameObject(own->FindClass("JniFunctions$Base"), class_found_on_load));
    own->CallVoidMethod(shared, own->GetMethodID(own->GetObjectClass(shared), "run", "()V"));
    EXPECT(vm->DetachCurrentThread() == JNI_OK);
  }).join();
  env->DeleteGlobalRef(shared);
}
