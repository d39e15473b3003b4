// Exports a kernel, so that the runtime can call it without knowing its signature.
#pragma once
#include <utility>
#include "launch.h"

template <auto kernel, class Signature = decltype(kernel)> struct MockEntry;

template <auto kernel, class... Argument> struct MockEntry<kernel, void (*)(Argument...)> {
  static constexpr size_t sizes[] = {sizeof(Argument)..., 0};

  template <size_t... index> static void spread(void** arguments, std::index_sequence<index...>) {
    kernel(*(Argument*)arguments[index]...);
  }
  static void call(void** arguments) { spread(arguments, std::index_sequence_for<Argument...>()); }
};

// The kernel comes last, since the name of a template's instance may have commas.
#define MOCK_EXPORT(name, cooperates, flushes_subnormals, ...)                                \
  __attribute__((visibility("default"), externally_visible)) MockKernel mock_kernel_##name = { \
      MockEntry<&__VA_ARGS__>::call, MockEntry<&__VA_ARGS__>::sizes, cooperates, flushes_subnormals};
