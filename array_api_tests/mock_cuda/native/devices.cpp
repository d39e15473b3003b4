// The devices, what they say of themselves, and the words for errors.
#include <cstring>
#include <map>
#include "runtime.h"

namespace {
constexpr int CUDA_VERSION = 12090;
int device_count;
bool has_peer_access;
char device_name[256];

// By the numbers of `cudaDeviceAttr`. Any other is 0.
const std::map<int, int> ATTRIBUTES = {
    {1, MOST_THREADS},           // in a block
    {2, MOST_THREADS},           // in its x
    {3, MOST_THREADS},           // in its y
    {4, 64},                     // in its z
    {5, 0x7fffffff},             // blocks in a grid's x
    {6, MOST_BLOCKS_IN_Y_OR_Z},  //
    {7, MOST_BLOCKS_IN_Y_OR_Z},  //
    {8, SHARED_MEMORY_SIZE},     //
    {10, warpSize},              //
    {16, 1},                     // multiprocessors
    {41, 1},                     // unified addressing
    {75, 8},                     // compute capability 8.0
};

// The layout of CUDA 12's `cudaDeviceProp`.
struct Properties {
  char name[256], identifiers[32];
  size_t memory, shared_memory;
  int registers, warp_size;
  size_t pitch;
  int most_threads, others[177];
};

struct Words {
  const char *name, *text;
};

Words words_for(int status) {
  switch (status) {
    case INVALID_VALUE: return {"cudaErrorInvalidValue", "invalid argument"};
    case OUT_OF_MEMORY: return {"cudaErrorMemoryAllocation", "out of memory"};
    case INVALID_DEVICE: return {"cudaErrorInvalidDevice", "invalid device ordinal"};
    case MISALIGNED: return {"cudaErrorMisalignedAddress", "misaligned address"};
    default: return {"cudaErrorNotSupported", "the mock CUDA cannot do this"};
  }
}

template <class T> int give(T* out, T value) {
  *out = value;
  return OK;
}
}  // namespace

extern "C" {
int mock_has_fma() { return __builtin_cpu_supports("fma"); }

void mock_set_up(const char* name, int devices, bool peers) {
  strncpy(device_name, name, sizeof device_name - 1);
  device_count = devices;
  has_peer_access = peers;
}

int cudaSetDevice(int device) {
  return 0 <= device && device < device_count ? give(&current_device, device) : INVALID_DEVICE;
}
int cudaGetDevice(int* out) { return give(out, current_device); }
int cudaGetDeviceCount(int* out) { return give(out, device_count); }
int cuCtxGetDevice(int* out) { return give(out, current_device); }
int cuCtxGetCurrent(size_t* out) { return give<size_t>(out, current_device + 1); }
int cudaDeviceCanAccessPeer(int* out, int, int) { return give<int>(out, has_peer_access); }
int cudaDeviceEnablePeerAccess(int, unsigned) { return has_peer_access ? OK : INVALID_DEVICE; }
int cudaDriverGetVersion(int* out) { return give(out, CUDA_VERSION); }
int cudaRuntimeGetVersion(int* out) { return give(out, CUDA_VERSION); }

int cudaDeviceGetAttribute(int* out, int attribute, int) {
  return give(out, ATTRIBUTES.count(attribute) ? ATTRIBUTES.at(attribute) : 0);
}

int cudaGetDeviceProperties(Properties* out, int) {
  *out = {{}, {}, MEMORY_SIZE, SHARED_MEMORY_SIZE, 1 << 16, warpSize, 1u << 31, MOST_THREADS};
  strcpy(out->name, device_name);
  return OK;
}

int cudaGetLastError() { return device_fault; }
const char* cudaGetErrorName(int status) { return words_for(status).name; }
const char* cudaGetErrorString(int status) { return words_for(status).text; }
int cuGetErrorName(int status, const char** out) { return give(out, words_for(status).name); }
int cuGetErrorString(int status, const char** out) { return give(out, words_for(status).text); }
}
