// A thread takes one pair.

KERNEL scores(Arguments a) {
    Int i = thread_number();
    if (i >= a.rows) return;
    double pred[WIDTH], target[WIDTH], score;
    load_box(a, a.pred, i, pred);
    load_box(a, a.target, i, target);
    cell(a, a.metrics, pred, target, &score);
    store(a, a.values, i, score);
}

KERNEL gradients(Arguments a) {
    Int i = thread_number();
    if (i >= a.rows) return;
    double pred[WIDTH], target[WIDTH], gradient[WIDTH], weight = load(a, a.weights, i * a.weight_step);
    load_box(a, a.pred, i, pred);
    load_box(a, a.target, i, target);
    cell_gradient(a, a.side, pred, target, &weight, gradient);
    store_box(a, a.values, i, gradient);
}
