// Runs the threads of a grid one at a time. Where they wait for each other, each is a fiber.
#include <algorithm>
#include <cstring>
#include "arithmetic.h"
#include "runtime.h"

extern "C" {
dim3 threadIdx, blockIdx, blockDim, gridDim;
alignas(16) char mock_shared_memory[SHARED_MEMORY_SIZE];
}

namespace {
enum State { READY, AT_BARRIER, ENDED };

struct Fiber {
  void* stack_pointer;
  State state;
  dim3 index;
};

constexpr size_t STACK_WORDS = 4096 + 8;  // not a power of two, or all would share their lines of the cache
constexpr size_t SAVED_REGISTERS = 6;
alignas(16) void* stacks[MOST_THREADS][STACK_WORDS];
Fiber fibers[MOST_THREADS], *running;
void* scheduler;
const void* lanes[warpSize];
const MockKernel* current_kernel;
void** current_arguments;

// `swapcontext` would make a system call each time, and a reduction switches thousands of times.
__attribute__((naked, noipa)) void switch_stack(void** saved, void* next) {
  asm("push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15;"
      "mov %rsp, (%rdi);"
      "mov %rsi, %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx;"
      "ret");
}

void suspend(State state) {
  running->state = state;
  switch_stack(&running->stack_pointer, scheduler);
}

void run_thread() {
  current_kernel->call(current_arguments);
  suspend(ENDED);
}

dim3 unravelled(size_t number, dim3 sides) {
  return {unsigned(number % sides.x), unsigned(number / sides.x % sides.y), unsigned(number / sides.x / sides.y)};
}

// The first switch to it "returns" to `run_thread`, with the stack aligned as after a call.
Fiber new_fiber(unsigned number) {
  void** return_address = stacks[number] + STACK_WORDS - 2;
  *return_address = (void*)run_thread;
  return {return_address - SAVED_REGISTERS, READY, unravelled(number, blockDim)};
}

bool any_is(State state, Fiber* first, Fiber* end) {
  return std::any_of(first, end, [=](auto& fiber) { return fiber.state == state; });
}

// In lockstep, until each lane has ended or is at the block's barrier.
void run_warp(Fiber* first, Fiber* end) {
  memset(lanes, 0, sizeof lanes);
  while (any_is(READY, first, end)) {
    for (running = first; running < end; running++) {
      if (running->state != READY) continue;
      threadIdx = running->index;
      switch_stack(&scheduler, running->stack_pointer);
    }
  }
}

void run_as_fibers(unsigned threads) {
  Fiber* end = fibers + threads;
  for (unsigned number = 0; number < threads; number++) fibers[number] = new_fiber(number);
  while (any_is(READY, fibers, end)) {
    for (Fiber* warp = fibers; warp < end; warp += warpSize) run_warp(warp, std::min(warp + warpSize, end));
    for (Fiber* fiber = fibers; fiber < end; fiber++) {
      if (fiber->state == AT_BARRIER) fiber->state = READY;
    }
  }
}

void run_in_turn(unsigned threads) {
  for (unsigned number = 0; number < threads; number++) {
    threadIdx = unravelled(number, blockDim);
    current_kernel->call(current_arguments);
  }
}
}  // namespace

void run_grid(const MockKernel& kernel, dim3 grid, dim3 block, void** arguments) {
  GpuArithmetic arithmetic(kernel.flushes_subnormals);
  current_kernel = &kernel;
  current_arguments = arguments;
  gridDim = grid;
  blockDim = block;
  for (size_t number = 0; number < size_t(grid.x) * grid.y * grid.z; number++) {
    blockIdx = unravelled(number, grid);
    (kernel.cooperates ? run_as_fibers : run_in_turn)(block.x * block.y * block.z);
  }
}

void mock_wait_for_block() { suspend(AT_BARRIER); }
void mock_wait_for_warp() { suspend(READY); }

const void* const* mock_exchange(const void* mine) {
  lanes[(running - fibers) % warpSize] = mine;
  mock_wait_for_warp();
  return lanes;
}
