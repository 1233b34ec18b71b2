// The kernels behind boxscore.torch, for one score or loss. A thread takes one pair.

// Writes each pair's score or loss to `values`.
KERNEL scores(Arguments a) {
    Int i = thread_number();
    if (i >= a.rows) return;
    double pred[WIDTH], target[WIDTH], score;
    load_box(a, a.pred, i, pred);
    load_box(a, a.target, i, target);
    cell(a, a.metrics, pred, target, &score);
    store(a, a.values, i, score);
}

// Writes each pair's weight times its gradient to `values`, for pred (`wrt` 0) or target (1).
KERNEL gradients(Arguments a) {
    Int i = thread_number();
    if (i >= a.rows) return;
    double pred[WIDTH], target[WIDTH], gradient[WIDTH];
    double weight = load(a, a.weights, i * a.weight_stride);
    load_box(a, a.pred, i, pred);
    load_box(a, a.target, i, target);
    cell_gradient(a, a.wrt, pred, target, &weight, gradient);
    store_box(a, a.values, i, gradient);
}
