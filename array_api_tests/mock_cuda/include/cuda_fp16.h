// Enough of CUDA's `half` for CuPy's float16.
#pragma once

struct __half_raw {
  unsigned short x;
};

struct half {
  _Float16 value;

  half() = default;
  half(__half_raw raw) : value(__builtin_bit_cast(_Float16, raw)) {}
  template <class T> half(T x) : value(x) {}
  operator float() const { return value; }
  operator __half_raw() const { return __builtin_bit_cast(__half_raw, value); }
};

MOCK_BIT_CAST(__half_as_ushort, half, unsigned short)
MOCK_BIT_CAST(__ushort_as_half, unsigned short, half)

inline bool __heq(half a, half b) { return a.value == b.value; }
inline bool __hneu(half a, half b) { return a.value != b.value; }
inline bool __hlt(half a, half b) { return a.value < b.value; }
inline bool __hle(half a, half b) { return a.value <= b.value; }
inline bool __hgt(half a, half b) { return a.value > b.value; }
inline bool __hge(half a, half b) { return a.value >= b.value; }
