// What the runtime and the kernels share.
#pragma once
#include <stddef.h>

struct dim3 {
  unsigned x, y, z;
};

struct MockKernel {
  void (*call)(void** arguments);
  const size_t* argument_sizes;  // ends with 0
  bool cooperates;               // its threads wait for each other
  bool flushes_subnormals;
};

constexpr int warpSize = 32;

#pragma GCC visibility push(default)
extern "C" {
extern dim3 threadIdx, blockIdx, blockDim, gridDim;
extern char mock_shared_memory[];
void mock_wait_for_block();
void mock_wait_for_warp();
// The address of each lane's value, or null. They are valid until the warp's next wait.
const void* const* mock_exchange(const void* mine);
}
#pragma GCC visibility pop
