// The macros and primitives that the generated functions use. geometry/primitives.py explains the
// primitives.

typedef long long Int;

#define DEVICE static __device__ __forceinline__
// If a switch over the metrics were inlined into the loop over a request's metrics, the compiler
// would compute every metric ahead of that loop.
#define DEVICE_NO_INLINE static __device__ __noinline__
#define KERNEL extern "C" __global__ void
#define INF __longlong_as_double(0x7ff0000000000000LL)
#define NAN __longlong_as_double(0x7ff8000000000000LL)

DEVICE double where(bool condition, double a, double b) { return condition ? a : b; }
DEVICE double minimum(double a, double b) { return a < b ? a : b; }
DEVICE double maximum(double a, double b) { return a > b ? a : b; }
DEVICE double nearest_integer(double x) { return rint(x); }
DEVICE double with_gradient_of(double, double value) { return value; }
