// Stands in for CUDA, so that a C++ compiler builds the kernels for the CPU.

#include <math.h>
#include <string.h>

#undef NAN
#define __device__
#define __global__
#define __forceinline__
#define __noinline__

static thread_local struct { unsigned x; } blockIdx, blockDim, threadIdx;

// Reinterprets 64 bits as a double.
static double __longlong_as_double(long long bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Adds to a total and returns its old value. Only one thread runs at a time, so it needs no lock.
static unsigned long long atomicAdd(unsigned long long* total, unsigned long long amount) {
    return (*total += amount) - amount;
}

#include "kernels.cu"

// Runs a kernel's threads one after another. It goes from the last to the first, so that a kernel
// fails its tests if it relies on their order, which a GPU does not keep.
extern "C" void launch(void (*kernel)(Arguments), unsigned blocks, unsigned threads, Arguments* a) {
    blockDim.x = threads;
    for (blockIdx.x = blocks; blockIdx.x--;)
        for (threadIdx.x = threads; threadIdx.x--;) kernel(*a);
}
