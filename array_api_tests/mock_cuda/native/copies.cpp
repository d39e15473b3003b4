// Copies and fills. Whether the host waits for one depends on the kinds of memory, as CUDA documents.
#include <cstring>
#include <string>
#include "runtime.h"

extern "C" {
int cudaMemcpyAsync(void* to, const void* from, size_t size, int, Stream* stream) {
  Lock lock;
  if (memory_type(from) == PAGEABLE) {  // it is staged at once, so that the caller can reuse it
    enqueue(stream, [to, staged = std::string((const char*)from, size)] { staged.copy((char*)to, staged.size()); });
  } else {
    enqueue(stream, [=] { memmove(to, from, size); });
  }
  if (memory_type(to) == PAGEABLE) finish_stream(stream);
  return device_fault;
}

int cudaMemcpy(void* to, const void* from, size_t size, int direction) {
  Lock lock;
  cudaMemcpyAsync(to, from, size, direction, nullptr);
  if (memory_type(to) != DEVICE || memory_type(from) != DEVICE) finish_stream(nullptr);
  return device_fault;
}

int cudaMemcpyPeerAsync(void* to, int, const void* from, int, size_t size, Stream* stream) {
  return cudaMemcpyAsync(to, from, size, 0, stream);
}

// This one is ordered with all work on the current device and on both ends.
int cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size) {
  Lock lock;
  for (int device : {current_device, to_device, from_device}) finish_device(device);
  cudaMemcpyAsync(to, from, size, 0, nullptr);
  finish_stream(nullptr);
  return device_fault;
}

int cudaMemsetAsync(void* to, int byte, size_t size, Stream* stream) {
  Lock lock;
  enqueue(stream, [=] { memset(to, byte, size); });
  return device_fault;
}

int cudaMemset(void* to, int byte, size_t size) { return cudaMemsetAsync(to, byte, size, nullptr); }
}
