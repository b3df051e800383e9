// What the memory beans share with their notifications. These are called like JNI functions, in a safe region.
#pragma once

#include <jni.h>

#include "runtime/management/pools.h"

namespace weft::management {

// The collectors come first among the managers, with the indices of HeapNames::collectors.
jobject manager_bean(JNIEnv* env, size_t manager);
size_t manager_of(JNIEnv* env, jobject bean);
MemoryPool pool_of(JNIEnv* env, jobject bean);

jobject make_pool_usage(JNIEnv* env, MemoryPool pool, PoolSize size);
// One for each of existing_pools().
std::vector<jobject> make_pool_usages(JNIEnv* env, const PoolSizes& sizes);

}  // namespace weft::management
