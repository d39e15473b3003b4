// Device memory is host memory that only queued work can touch. To other code it is a segfault, as with a GPU.
#include <sys/mman.h>
#include <cstdlib>
#include <map>
#include "runtime.h"

namespace {
constexpr size_t ALIGNMENT = 512, PAGE = 4096, HUGE_PAGE = 2 << 20;
constexpr size_t ARENA_SIZE = 64 * MEMORY_SIZE;  // no address is given out twice

size_t rounded_up(size_t n, size_t step) { return (n + step - 1) / step * step; }

char* reserve_arena() {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void* start = mmap(nullptr, ARENA_SIZE + HUGE_PAGE, PROT_NONE, flags, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  madvise(start, ARENA_SIZE, MADV_HUGEPAGE);  // makes mprotect fast
  return (char*)rounded_up((size_t)start, HUGE_PAGE);
}

char* const arena = reserve_arena();
size_t given_out, in_use;

struct Allocation {
  size_t size;
  MemoryType type;
  int device;
};
auto& allocations = immortal<std::map<const char*, Allocation>>();

Allocation allocation_at(const void* address) {
  auto found = allocations.upper_bound((const char*)address);
  if (found != allocations.begin()) {
    auto& [start, allocation] = *--found;
    if (address < start + allocation.size) return allocation;
  }
  return {0, PAGEABLE, -2};
}

// Freeing waits for all work, in CUDA too. Gives the size.
size_t forget(const char* start) {
  finish_everything();
  auto removed = allocations.extract(start);
  return removed ? removed.mapped().size : 0;
}

struct PointerAttributes {
  MemoryType type;
  int device;
  void *on_device, *on_host;
};
}  // namespace

MemoryType memory_type(const void* address) { return allocation_at(address).type; }

void set_device_memory_accessible(bool is_accessible) {
  mprotect(arena, rounded_up(given_out, HUGE_PAGE), is_accessible ? PROT_READ | PROT_WRITE : PROT_NONE);
}

extern "C" {
int cudaMalloc(char** out, size_t size) {
  Lock lock;
  if (device_fault) return device_fault;
  if (!arena || size > MEMORY_SIZE - in_use || size > ARENA_SIZE - given_out) return OUT_OF_MEMORY;
  *out = arena + given_out;
  allocations[*out] = {size, DEVICE, current_device};
  in_use += size;
  given_out += rounded_up(size + 1, ALIGNMENT);
  return OK;
}

int cudaFree(char* start) {
  Lock lock;
  size_t size = forget(start);
  size_t first = rounded_up((size_t)start, PAGE), end = ((size_t)start + size) / PAGE * PAGE;
  if (first < end) madvise((void*)first, end - first, MADV_DONTNEED);
  in_use -= size;
  return OK;
}

int cudaHostAlloc(char** out, size_t size, unsigned) {
  Lock lock;
  if (posix_memalign((void**)out, ALIGNMENT, size)) return OUT_OF_MEMORY;
  allocations[*out] = {size, PINNED, current_device};
  return OK;
}

int cudaFreeHost(char* start) {
  Lock lock;
  forget(start);
  free(start);
  return OK;
}

int cudaMemGetInfo(size_t* left, size_t* all) {
  *left = MEMORY_SIZE - in_use;
  *all = MEMORY_SIZE;
  return device_fault;
}

int cudaPointerGetAttributes(PointerAttributes* out, void* address) {
  Lock lock;
  auto [size, type, device] = allocation_at(address);
  *out = {type, device, type == PAGEABLE ? nullptr : address, type == DEVICE ? nullptr : address};
  return OK;
}

// What -fsanitize=alignment calls. The kernel goes on, and the next synchronisation tells.
void __ubsan_handle_type_mismatch_v1(void*, void* address) {
  if (memory_type(address) == DEVICE) device_fault = MISALIGNED;
}
}
