// Modules and launches. A module's image is the path of a shared library.
#include <dlfcn.h>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>
#include "runtime.h"

namespace {
// CuPy keeps every module. A run has more than a process can map, and each slows the loading of the next.
constexpr size_t MOST_OPEN = 256;
auto& open_libraries = immortal<std::map<std::string, void*>>();

struct Function {
  std::string path, symbol;
};

// Valid until the next call. Null if there is none.
const MockKernel* load(const Function& function) {
  if (!open_libraries.count(function.path)) {
    if (open_libraries.size() >= MOST_OPEN) {
      for (auto& [path, library] : open_libraries) dlclose(library);
      open_libraries.clear();
    }
    void* library = dlopen(function.path.c_str(), RTLD_NOW);
    if (!library) {
      fprintf(stderr, "mock CUDA: %s\n", dlerror());
      return nullptr;
    }
    open_libraries[function.path] = library;
  }
  return (const MockKernel*)dlsym(open_libraries[function.path], function.symbol.c_str());
}

using Argument = std::vector<std::max_align_t>;

std::vector<Argument> copied(void** arguments, const size_t* sizes) {
  std::vector<Argument> copies;
  for (; *sizes; sizes++, arguments++) {
    auto& copy = copies.emplace_back(*sizes / sizeof(std::max_align_t) + 1);
    memcpy(copy.data(), *arguments, *sizes);
  }
  return copies;
}

size_t volume(dim3 sides) { return size_t(sides.x) * sides.y * sides.z; }

bool fits(dim3 grid, dim3 block, size_t shared_memory) {
  return volume(grid) && std::max(grid.y, grid.z) <= MOST_BLOCKS_IN_Y_OR_Z && volume(block) &&
         volume(block) <= MOST_THREADS && shared_memory <= SHARED_MEMORY_SIZE;
}
}  // namespace

extern "C" {
int cuModuleLoadData(std::string** module, const char* path) {
  *module = new std::string(path);
  return device_fault;
}

int cuModuleUnload(std::string* module) {
  delete module;
  return OK;
}

int cuModuleGetFunction(Function** out, std::string* module, const char* name) {
  Lock lock;
  *out = new Function{*module, std::string("mock_kernel_") + name};
  return load(**out) ? OK : NOT_FOUND;
}

int cuLaunchKernel(Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_memory, Stream* stream, void** arguments,
                   void**) {
  Lock lock;
  dim3 grid = {grid_x, grid_y, grid_z}, block = {block_x, block_y, block_z};
  if (!fits(grid, block, shared_memory)) return INVALID_VALUE;
  const MockKernel* kernel = load(*function);
  if (!kernel) return BAD_IMAGE;
  enqueue(stream, [=, copies = copied(arguments, kernel->argument_sizes)]() mutable {
    std::vector<void*> addresses;
    for (auto& copy : copies) addresses.push_back(copy.data());
    if (const MockKernel* reloaded = load(*function)) {
      run_grid(*reloaded, grid, block, addresses.data());
    } else {
      device_fault = BAD_IMAGE;
    }
  });
  return device_fault;
}
}
