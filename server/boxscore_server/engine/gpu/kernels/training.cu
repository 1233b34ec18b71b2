// The kernels behind boxscore.torch, for one score or loss.

// Writes each pair's score or loss to `values`. A thread takes one pair.
KERNEL scores(Arguments a) {
    Int i = thread_number();
    if (i >= a.rows) return;
    double pred[WIDTH], target[WIDTH], score;
    load_box(a, a.pred, i, pred);
    load_box(a, a.target, i, target);
    cell(a, a.metrics, pred, target, &score);
    store(a, a.values, i, score);
}

// Backpropagates the weights of a batch of matrices to pred (`wrt` 0) or target (1). A list of
// pairs is a batch of matrices of one cell. `slices` threads share each box of that side: each
// walks its share of the other side's boxes, and writes its sum to `values`, which is
// [slices, batches, boxes, WIDTH]. The host adds the slices up.
KERNEL gradients(Arguments a) {
    Int boxes = a.wrt ? a.columns : a.rows, others = a.wrt ? a.rows : a.columns;
    Int thread = thread_number(), slice = thread / (a.batches * boxes);
    if (slice >= a.slices) return;
    Int box = thread % boxes, batch = thread / boxes - slice * a.batches;
    double pred[WIDTH], target[WIDTH], gradient[WIDTH], sum[WIDTH] = {};
    for (Int other = slice; other < others; other += a.slices) {
        Int row = batch * a.rows + (a.wrt ? other : box), column = a.wrt ? box : other;
        double weight = load(a, a.weights, (row * a.columns + column) * a.weight_stride);
        load_box(a, a.pred, row, pred);
        load_box(a, a.target, batch * a.columns + column, target);
        cell_gradient(a, a.wrt, pred, target, &weight, gradient);
        for (int k = 0; k < WIDTH; k++) sum[k] += gradient[k];
    }
    store_box(a, a.values, thread, sum);
}
