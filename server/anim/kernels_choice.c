#include "server/anim/kernels.h"

const sinew_kernels *sinew_kernels_best(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &sinew_kernels_avx2;
#endif
    return &sinew_kernels_baseline;
}
