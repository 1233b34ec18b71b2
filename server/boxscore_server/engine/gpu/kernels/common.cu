// No thread waits for another or shares memory with it. So a CPU that runs the threads in turn
// computes what the card does, which is how these kernels are tested without one.

DEVICE Int thread_number() { return blockIdx.x * (Int)blockDim.x + threadIdx.x; }

DEVICE double load(const Arguments& a, const void* array, Int at) {
    return a.is_single ? ((const float*)array)[at] : ((const double*)array)[at];
}

DEVICE void store(const Arguments& a, void* array, Int at, double value) {
    if (a.is_single) ((float*)array)[at] = (float)value;
    else ((double*)array)[at] = value;
}

DEVICE void load_box(const Arguments& a, const void* boxes, Int box, double* coordinates) {
    for (int k = 0; k < WIDTH; k++) coordinates[k] = load(a, boxes, box * WIDTH + k);
}

DEVICE void store_box(const Arguments& a, void* boxes, Int box, const double* coordinates) {
    for (int k = 0; k < WIDTH; k++) store(a, boxes, box * WIDTH + k, coordinates[k]);
}

struct Entry {
    int row, column;
    double score;
};

// A thread takes a few rows of one column. With `found`, it lists the cells that score at least
// `lowest` while there is room, and counts them all. Without, it fills `values`.
KERNEL matrix(Arguments a) {
    Int bands = (a.rows + ROWS_PER_THREAD - 1) / ROWS_PER_THREAD, thread = thread_number();
    Int column = thread % a.columns, band = thread / a.columns, batch = band / bands;
    if (batch >= a.batches) return;
    double pred[WIDTH], target[WIDTH], score;
    load_box(a, a.target, batch * a.columns + column, target);
    Int top = band % bands * ROWS_PER_THREAD;
    for (Int row = top; row < top + ROWS_PER_THREAD && row < a.rows; row++) {
        load_box(a, a.pred, batch * a.rows + row, pred);
        cell(a, a.metrics, pred, target, &score);
        if (!a.found) {
            store(a, a.values, (batch * a.rows + row) * a.columns + column, score);
        } else if (score >= a.lowest) {
            Int at = atomicAdd((unsigned long long*)a.found, 1ULL);
            if (at < a.room) ((Entry*)a.values)[at] = Entry{(int)row, (int)column, score};
        }
    }
}
