// Stands in for CUDA, so that a C++ compiler builds the kernels for the CPU.

#include <math.h>
#include <string.h>

#undef NAN
#define __device__
#define __global__
#define __forceinline__
#define __noinline__

static thread_local struct { unsigned x; } blockIdx, blockDim, threadIdx;

static double __longlong_as_double(long long bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static unsigned long long atomicAdd(unsigned long long* total, unsigned long long amount) {
    return (*total += amount) - amount;
}

#include "kernels.cu"

// Backwards, since a card keeps to no order.
extern "C" void launch(void (*kernel)(Arguments), unsigned blocks, unsigned threads, Arguments* a) {
    blockDim.x = threads;
    for (blockIdx.x = blocks; blockIdx.x--;)
        for (threadIdx.x = threads; threadIdx.x--;) kernel(*a);
}
