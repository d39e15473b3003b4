// Makes x86-64 compute as a GPU does, while a kernel runs.
#pragma once
#include <signal.h>
#include <xmmintrin.h>

class GpuArithmetic {
 public:
  explicit GpuArithmetic(bool flushes_subnormals) {
    struct sigaction ours = {};
    ours.sa_sigaction = skip_division;
    ours.sa_flags = SA_SIGINFO;
    sigaction(SIGFPE, &ours, &earlier_handler);
    _mm_setcsr(_MM_MASK_MASK | (flushes_subnormals ? FLUSH_INPUTS_AND_RESULTS : 0));
  }

  ~GpuArithmetic() {
    _mm_setcsr(earlier_modes);
    sigaction(SIGFPE, &earlier_handler, nullptr);
  }

 private:
  static constexpr unsigned FLUSH_INPUTS_AND_RESULTS = 0x8040;
  unsigned earlier_modes = _mm_getcsr();
  struct sigaction earlier_handler;

  // Of an operand's encoding: the ModRM byte, and any SIB byte and displacement.
  static int operand_length(const unsigned char* operand) {
    int mode = operand[0] >> 6, base = operand[0] & 7;
    if (mode == 3) return 1;
    bool has_sib = base == 4;
    if (has_sib) base = operand[1] & 7;
    int displacement = mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
    return 1 + has_sib + displacement;
  }

  // A GPU does not trap on n / 0 or INT_MIN / -1. Stepping over it leaves the dividend as the quotient.
  static void skip_division(int, siginfo_t*, void* context) {
    greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
    auto opcode = (const unsigned char*)registers[REG_RIP];
    while (*opcode != 0xF6 && *opcode != 0xF7) opcode++;  // past the prefixes
    registers[REG_RIP] = (greg_t)(opcode + 1 + operand_length(opcode + 1));
    registers[REG_RDX] = 0;  // the remainder
  }
};
