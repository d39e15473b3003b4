// CUDA's built-ins, as far as CuPy's kernels use them.
#pragma once
// The special functions of C++17 would be instantiated again for every kernel, which takes a third of the time.
#define _GLIBCXX_BITS_SPECFUN_H
#include <assert.h>
#include <math.h>
#include <initializer_list>
#include "launch.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __shared__ alignas(16) static
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))
#define __CUDA_ARCH__ 800
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 9

// Barriers and shuffles. Every mask is taken to be the whole warp.

inline void __syncthreads() { mock_wait_for_block(); }
inline void __syncwarp(unsigned = 0) { mock_wait_for_warp(); }

template <class T> T __shfl_sync(unsigned, T mine, int lane, int = warpSize) {
  auto lanes = mock_exchange(&mine);
  bool is_there = 0 <= lane && lane < warpSize && lanes[lane];
  T result = is_there ? *(const T*)lanes[lane] : mine;
  __syncwarp();
  return result;
}
template <class T> T __shfl_up_sync(unsigned mask, T mine, int distance, int = warpSize) {
  return __shfl_sync(mask, mine, threadIdx.x % warpSize - distance);
}
template <class T> T __shfl_xor_sync(unsigned mask, T mine, int bits, int = warpSize) {
  return __shfl_sync(mask, mine, (threadIdx.x % warpSize) ^ bits);
}
inline int __any_sync(unsigned, int mine) {
  auto lanes = mock_exchange(&mine);
  bool any = false;
  for (int lane = 0; lane < warpSize; lane++) any |= lanes[lane] && *(const int*)lanes[lane];
  __syncwarp();
  return any;
}

// Atomics. Only one thread runs at a time.

#define MOCK_ATOMIC(T, name, result)         \
  inline T atomic##name(T* target, T value) { \
    T old = *target;                          \
    *target = result;                         \
    return old;                               \
  }
#define MOCK_INTEGER_ATOMICS(T)                        \
  MOCK_ATOMIC(T, Add, old + value)                     \
  MOCK_ATOMIC(T, Sub, old - value)                     \
  MOCK_ATOMIC(T, And, old & value)                     \
  MOCK_ATOMIC(T, Or, old | value)                      \
  MOCK_ATOMIC(T, Xor, old ^ value)                     \
  MOCK_ATOMIC(T, Min, value < old ? value : old)       \
  MOCK_ATOMIC(T, Max, value > old ? value : old)       \
  MOCK_ATOMIC(T, Exch, value)                          \
  inline T atomicCAS(T* target, T expected, T value) { \
    return *target == expected ? atomicExch(target, value) : *target; \
  }
MOCK_INTEGER_ATOMICS(int)
MOCK_INTEGER_ATOMICS(unsigned)
MOCK_INTEGER_ATOMICS(unsigned long long)
MOCK_ATOMIC(float, Add, old + value)
MOCK_ATOMIC(double, Add, old + value)

// `min` and `max`, with CUDA's overloads.

#define MOCK_EXTREMA(A, B, least, greatest)   \
  inline auto min(A a, B b) { return least; } \
  inline auto max(A a, B b) { return greatest; }
#define MOCK_EXTREMA_OF_BOTH(A, B, least, greatest) \
  MOCK_EXTREMA(A, A, least, greatest)               \
  MOCK_EXTREMA(A, B, least, greatest)               \
  MOCK_EXTREMA(B, A, least, greatest)               \
  MOCK_EXTREMA(B, B, least, greatest)
MOCK_EXTREMA_OF_BOTH(int, unsigned, a < b ? a : b, a > b ? a : b)
MOCK_EXTREMA_OF_BOTH(long, unsigned long, a < b ? a : b, a > b ? a : b)
MOCK_EXTREMA_OF_BOTH(long long, unsigned long long, a < b ? a : b, a > b ? a : b)
MOCK_EXTREMA_OF_BOTH(float, double, fmin(a, b), fmax(a, b))

// Bits.

#define MOCK_BIT_CAST(name, From, To) \
  inline To name(From x) { return __builtin_bit_cast(To, x); }
MOCK_BIT_CAST(__float_as_int, float, int)
MOCK_BIT_CAST(__int_as_float, int, float)
MOCK_BIT_CAST(__float_as_uint, float, unsigned)
MOCK_BIT_CAST(__uint_as_float, unsigned, float)
MOCK_BIT_CAST(__double_as_longlong, double, long long)
MOCK_BIT_CAST(__longlong_as_double, long long, double)
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }

template <class T> T rsqrt(T x) { return 1 / sqrt(x); }
