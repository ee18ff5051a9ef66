/* Makes a process believe that its CPU has fewer instructions, to time it as on an older one.
 *
 * Libraries choose their code by asking the CPU, with the `cpuid` instruction. Linux can make
 * that instruction fault in one process (the `cpuid_fault` flag in /proc/cpuinfo), and this
 * answers the fault with some features left out. So every library in the process is held alike,
 * including those that have no setting for it. `benches/peers.py --hold` builds and preloads it:
 *
 *     cc -O2 -shared -fPIC benches/hold.c -o hold.so
 *     HOLD=avx2 LD_PRELOAD=$PWD/hold.so PROGRAM
 */

#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define BIT(number) (1u << (number))

static bool keep_avx512;
static bool keep_avx_vnni;
static bool keep_avx512_vnni;

static long allow_cpuid(int allowed) {
    return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed);
}

/* bf16, fp16, AMX and AVX10 are always hidden. The bits are those of Intel's manual. */
static void hide_features(unsigned subleaf, unsigned *eax, unsigned *ebx, unsigned *ecx,
                          unsigned *edx) {
    if (subleaf == 0) {
        *edx &= ~(BIT(8) | BIT(22) | BIT(23) | BIT(24) | BIT(25));
        if (!keep_avx512_vnni) {
            *ecx &= ~(BIT(1) | BIT(6) | BIT(8) | BIT(9) | BIT(10) | BIT(11) | BIT(12) | BIT(14));
        }
        if (!keep_avx512) {
            *ebx &= ~(BIT(16) | BIT(17) | BIT(21) | BIT(28) | BIT(30) | BIT(31));
        }
    } else if (subleaf == 1) {
        *eax &= ~(BIT(5) | (keep_avx_vnni ? 0 : BIT(4)));
        *edx = 0;
    }
}

static void answer_cpuid(int signal_number, siginfo_t *info, void *context) {
    (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *instruction = (const unsigned char *)registers[REG_RIP];
    if (instruction[0] != 0x0f || instruction[1] != 0xa2) {
        /* This is a real fault, which will now repeat and end the process. */
        signal(signal_number, SIG_DFL);
        return;
    }
    unsigned leaf = registers[REG_RAX];
    unsigned subleaf = registers[REG_RCX];
    unsigned eax, ebx, ecx, edx;
    allow_cpuid(1);
    __cpuid_count(leaf, subleaf, eax, ebx, ecx, edx);
    allow_cpuid(0);
    if (leaf == 7) {
        hide_features(subleaf, &eax, &ebx, &ecx, &edx);
    }
    registers[REG_RAX] = eax;
    registers[REG_RBX] = ebx;
    registers[REG_RCX] = ecx;
    registers[REG_RDX] = edx;
    registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void hold(void) {
    const char *level = getenv("HOLD");
    if (level == NULL) {
        return;
    }
    keep_avx_vnni = strcmp(level, "avx-vnni") == 0;
    keep_avx512_vnni = strcmp(level, "avx512-vnni") == 0;
    keep_avx512 = keep_avx512_vnni || strcmp(level, "avx512") == 0;
    struct sigaction action = {.sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    if (allow_cpuid(0) != 0) {
        perror("this machine cannot make cpuid fault");
        exit(1);
    }
}
