// A stand-in for libcuda.so.1. It checks the calls that it gets, and hands launches to the test.

#include <string.h>

enum { OK, INVALID_IMAGE = 200, INVALID_CONTEXT = 201, INVALID_HANDLE = 400, NOT_FOUND = 500 };

int (*on_launch)(const char* kernel, unsigned blocks, unsigned threads, void* stream, void* arguments);
__thread int depth;
static int context, module;

static int init(unsigned flags) { return flags; }
static int device_get(int* device, int ordinal) { return *device = ordinal, OK; }
static int retain(void** out, int device) { return *out = &context, OK; }
static int push(void* given) { return given == &context ? depth++, OK : INVALID_CONTEXT; }
static int pop(void** out) { return depth-- ? OK : INVALID_CONTEXT; }
int context_depth(void) { return depth; }

static int load(void** out, const void* image) {
    *out = &module;
    return !depth ? INVALID_CONTEXT : memcmp(image, "\177ELF", 4) && !strstr(image, ".entry") ? INVALID_IMAGE : OK;
}

static int get_function(void** out, void* given, const char* name) {
    *out = strdup(name);
    return given == &module ? OK : INVALID_HANDLE;
}

static int launch(void* kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                  unsigned bz, unsigned shared, void* stream, void** parameters, void** extra) {
    if (!depth) return INVALID_CONTEXT;
    if (!gx || gy * gz * by * bz != 1 || shared || extra) return INVALID_HANDLE;
    return on_launch(kernel, gx, bx, stream, parameters[0]);
}

int cuGetProcAddress_v2(const char* name, void** out, int version, unsigned long flags, void* status) {
    struct { const char* name; void* function; } known[] = {
        {"cuInit", init},           {"cuDeviceGet", device_get}, {"cuDevicePrimaryCtxRetain", retain},
        {"cuCtxPushCurrent", push}, {"cuCtxPopCurrent", pop},    {"cuModuleLoadData", load},
        {"cuLaunchKernel", launch}, {"cuModuleGetFunction", get_function},
    };
    *out = 0;
    for (int i = 0; i < sizeof known / sizeof *known; i++)
        if (!strcmp(name, known[i].name)) *out = known[i].function;
    return *out ? OK : NOT_FOUND;
}
