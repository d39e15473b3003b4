// What the parts of the mock runtime and driver know of each other. CUDA's functions have their own names.
#pragma once
#include <functional>
#include <mutex>
#include "launch.h"

enum Status {
  OK = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  INVALID_DEVICE = 101,
  BAD_IMAGE = 200,
  NOT_FOUND = 500,
  NOT_READY = 600,
  MISALIGNED = 716,
  NOT_SUPPORTED = 801,
};

constexpr size_t MEMORY_SIZE = 4ul << 30, SHARED_MEMORY_SIZE = 48 << 10;
constexpr unsigned MOST_THREADS = 1024, MOST_BLOCKS_IN_Y_OR_Z = 65535;

inline thread_local int current_device;
inline Status device_fault;  // as on a GPU, a kernel's fault fails every later call

// Host functions run while it is held, and may call the runtime.
inline std::recursive_mutex mutex;
struct Lock : std::lock_guard<std::recursive_mutex> {
  Lock() : lock_guard(mutex) {}
};

// CuPy frees what it holds after the destructors of globals may have run.
template <class T> T& immortal() { return *new T; }

// memory.cpp
enum MemoryType { PAGEABLE = 0, PINNED = 1, DEVICE = 2 };
MemoryType memory_type(const void* address);
void set_device_memory_accessible(bool is_accessible);

// streams.cpp
struct Stream;
void enqueue(Stream* stream, std::function<void()> work);
void finish_stream(Stream* stream);
void finish_device(int device);
void finish_everything();

// threads.cpp
void run_grid(const MockKernel& kernel, dim3 grid, dim3 block, void** arguments);
