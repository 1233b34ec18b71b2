// The code that the service's kernels and those for training share. source.py generates the sizes,
// `Arguments`, and the functions that hold the formulas, such as `cell`, which scores one pair.
//
// No thread waits for another or shares memory with it. So a CPU that runs the threads one after
// another computes what a GPU does, which is how these kernels are tested without a GPU.

// Returns this thread's index among all threads of the launch.
DEVICE Int thread_number() { return blockIdx.x * (Int)blockDim.x + threadIdx.x; }

// Reads element `at` of an array that is float32 or float64, as `a` says.
DEVICE double load(const Arguments& a, const void* array, Int at) {
    return a.is_float32 ? ((const float*)array)[at] : ((const double*)array)[at];
}

// Writes element `at` of an array that is float32 or float64, as `a` says.
DEVICE void store(const Arguments& a, void* array, Int at, double value) {
    if (a.is_float32) ((float*)array)[at] = (float)value;
    else ((double*)array)[at] = value;
}

// Copies the WIDTH coordinates of box number `box` from an array of boxes.
DEVICE void load_box(const Arguments& a, const void* boxes, Int box, double* coordinates) {
    for (int k = 0; k < WIDTH; k++) coordinates[k] = load(a, boxes, box * WIDTH + k);
}

// Copies WIDTH numbers, such as a box's gradient, into row `box` of an array.
DEVICE void store_box(const Arguments& a, void* boxes, Int box, const double* coordinates) {
    for (int k = 0; k < WIDTH; k++) store(a, boxes, box * WIDTH + k, coordinates[k]);
}

// One cell of a score matrix that a search has found.
struct Entry {
    int row, column;
    double score;
};

// Scores every prediction against every target. A thread takes ROWS_PER_THREAD rows of one column.
// If `found` is null, the kernel fills `values` as [batches, rows, columns]. Otherwise it counts in
// `found` the cells that score at least `lowest`, and lists up to `room` of them in `values`.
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
