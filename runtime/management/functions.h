// The functions that the JDK's libmanagement calls through the table of JVM_GetManagement. They are entered like JNI
// functions, in a safe region. The numbers and layouts are fixed by that library.
#pragma once

#include <jni.h>

#include <string_view>

namespace weft::management {

// Makes an UnsupportedOperationException pending.
void throw_unsupported(JNIEnv* env, std::string_view feature);

// memory_beans.cpp. A null manager or pool asks for all.
struct CollectionAttribute;
struct LastCollection;
inline constexpr jint kCollectionAttributeCount = 1;
jobjectArray memory_pools(JNIEnv* env, jobject manager);
jobjectArray memory_managers(JNIEnv* env, jobject pool);
jobject memory_usage(JNIEnv* env, jboolean of_heap);
jobject pool_usage(JNIEnv* env, jobject pool);
jobject pool_peak_usage(JNIEnv* env, jobject pool);
jobject pool_usage_after_collection(JNIEnv* env, jobject pool);
void reset_pool_peak(JNIEnv* env, jobject pool);
jlong collection_count(JNIEnv* env, jobject collector);
jlong collection_millis(JNIEnv* env, jobject collector);
jint describe_collection_attributes(JNIEnv* env, jobject collector, CollectionAttribute* attributes, jint count);
void describe_last_collection(JNIEnv* env, jobject collector, LastCollection* last);

// memory_notifications.cpp
enum class ThresholdType : jint;
void set_collection_notifications(JNIEnv* env, jobject collector, jboolean on);
void set_pool_sensor(JNIEnv* env, jobject pool, ThresholdType type, jobject sensor);
jlong set_pool_threshold(JNIEnv* env, jobject pool, ThresholdType type, jlong bytes);

// thread_figures.cpp. Id 0 is the current thread. A thread that is not alive gives -1.
jlong thread_cpu_nanos(JNIEnv* env, jlong id, jboolean with_system_time);
void threads_cpu_nanos(JNIEnv* env, jlongArray ids, jlongArray results, jboolean with_system_time);
jlong thread_allocated_bytes(JNIEnv* env, jlong id);
void threads_allocated_bytes(JNIEnv* env, jlongArray ids, jlongArray results);
jlong total_allocated_bytes(JNIEnv* env);

// thread_infos.cpp. A negative depth asks for whole stacks, and null ids for all platform threads.
jint fill_thread_infos(JNIEnv* env, jlongArray ids, jint max_depth, jobjectArray infos);
jobjectArray dump_threads(JNIEnv* env, jlongArray ids, jboolean with_monitors, jboolean with_synchronizers,
                          jint max_depth);
jobjectArray deadlocked_threads(JNIEnv* env, jboolean monitors_only);

// diagnostic_bean.cpp. Null names ask for all.
struct VmOption;
jlong option_count();
jobjectArray option_names(JNIEnv* env);
jint describe_options(JNIEnv* env, jobjectArray names, VmOption* options, jint count);
void write_option(JNIEnv* env, jstring name, jvalue value);
jint write_heap_dump(JNIEnv* env, jstring path, jboolean collects_first);

// command_bean.cpp
struct CommandInfo;
struct ParameterInfo;
jobjectArray command_names(JNIEnv* env);
void describe_commands(JNIEnv* env, jobjectArray names, CommandInfo* infos);
void describe_parameters(JNIEnv* env, jstring name, ParameterInfo* infos);
jstring execute_command(JNIEnv* env, jstring line);

}  // namespace weft::management
