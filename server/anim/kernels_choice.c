#include "server/anim/kernels.h"
#include "server/anim/skin_kernels.h"

const sinew_kernels *sinew_kernels_best(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &sinew_kernels_avx2;
#endif
    return &sinew_kernels_baseline;
}

const sinew_skin_kernels *sinew_skin_kernels_best(void) {
#ifdef __x86_64__
    if (sinew_kernels_best() == &sinew_kernels_avx2)
        return &sinew_skin_kernels_avx2;
#endif
    return &sinew_skin_kernels_baseline;
}
