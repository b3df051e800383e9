// The C half of ForeignCalls.java. Each function of a shape has a twin that calls back with the same shape.
#include <pthread.h>
#include <xmmintrin.h>

#include <cerrno>
#include <cstdint>
#include <thread>

#define EXPORTED extern "C" __attribute__((visibility("default")))

struct TwoLongs {
  int64_t first, second;
};
struct TwoDoubles {
  double first, second;
};
struct DoubleAndLong {
  double first;
  int64_t second;
};
struct LongAndDouble {
  int64_t first;
  double second;
};
struct ThreeFloats {
  float values[3];
};
struct ThreeBytes {
  int8_t values[3];
};
struct FiveLongs {
  int64_t values[5];
};

// With six integers before it, a struct that would fit registers goes on the stack.
#define SHAPE(T)                                                              \
  EXPORTED T second##T(T, T value) { return value; }                          \
  EXPORTED T late##T(int, int, int, int, int, int, T value) { return value; } \
  EXPORTED T relay##T(T (*callback)(T, T), T first, T second) { return callback(first, second); }
SHAPE(TwoLongs)
SHAPE(TwoDoubles)
SHAPE(DoubleAndLong)
SHAPE(LongAndDouble)
SHAPE(ThreeFloats)
SHAPE(ThreeBytes)
SHAPE(FiveLongs)
#undef SHAPE

// Both kinds of register run out, and an odd number of words goes on the stack.
#define MANY                                                                                                     \
  int8_t a, double b, uint16_t c, float d, int16_t e, double f, int64_t g, float h, bool i, double j, int32_t k, \
      float l, int64_t m, double n, float o, double p, int8_t q, float r, int32_t s
EXPORTED double weigh(MANY) {
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) % 16 != 0) return -1;
  double sum = 0;
  for (double value : {double(a), b, double(c), double(d), double(e), f, double(g), double(h), double(i), j, double(k),
                       double(l), double(m), n, double(o), p, double(q), double(r), double(s)})
    sum = sum * 3 + value;
  return sum;
}
EXPORTED double relayMany(double (*callback)(MANY), MANY) {
  return callback(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s);
}
#undef MANY

EXPORTED TwoDoubles failWith(int code, int32_t* written) {
  *written = code + 1;
  errno = code;
  return {1, 2};
}

EXPORTED int32_t relayInt(int32_t (*callback)(int32_t), int32_t value) { return callback(value); }

// The convention has such a function return the address that it was given.
EXPORTED bool returnsItsBuffer(FiveLongs* (*callback)(FiveLongs*)) {
  FiveLongs buffer;
  return callback(&buffer) == &buffer;
}

// Gives -1 if the caller's mode is lost.
EXPORTED int32_t relayFlushingToZero(int32_t (*callback)(int32_t)) {
  constexpr unsigned kFlushes = 0x8040;
  unsigned usual = _mm_getcsr();
  _mm_setcsr(usual | kFlushes);
  int32_t result = callback(0);
  bool is_kept = (_mm_getcsr() & kFlushes) == kFlushes;
  _mm_setcsr(usual);
  return is_kept ? result : -1;
}

// Calls with 0 and 1, and with 2 as the thread ends.
EXPORTED void relayFromNewThread(int32_t (*callback)(int32_t)) {
  pthread_key_t key;
  pthread_key_create(&key, [](void* function) { reinterpret_cast<int32_t (*)(int32_t)>(function)(2); });
  std::thread([&] {
    pthread_setspecific(key, reinterpret_cast<void*>(callback));
    callback(0);
    callback(1);
  }).join();
  pthread_key_delete(key);
}
