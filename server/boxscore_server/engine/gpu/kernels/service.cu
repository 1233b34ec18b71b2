// The kernels that serve requests, for any metrics of one box format.

// Writes the grade, scores, losses and perhaps gradients of this thread's pair. `a.metrics` and
// `a.losses` list the metrics' numbers in four bits each.
DEVICE void score_pair(const Arguments& a, bool with_gradients) {
    Int i = thread_number(), row = 0, loss = 0;
    if (i >= a.rows) return;
    double pred[WIDTH], target[WIDTH], pair[PAIR_FIELDS + 1], value;
    load_box(a, a.pred, i, pred);
    load_box(a, a.target, i, target);
    measure(a, pred, target, pair);
    ((unsigned char*)a.grades)[i] = (unsigned char)pair[PAIR_FIELDS];
    for (Int names = a.metrics; names; names >>= 4) {
        score_of(a, names & 15, pair, &value);
        store(a, a.values, row++ * a.rows + i, value);
    }
    for (Int names = a.losses; names; names >>= 4) {
        loss_of(a, names & 15, pair, &value);
        store(a, a.values, row++ * a.rows + i, value);
        if (!with_gradients) continue;
        double d_pair[PAIR_FIELDS], gradient[WIDTH];
        pair_gradient(a, names & 15, pair, d_pair);
        box_gradient(a, pred, target, d_pair, gradient);
        store_box(a, a.gradients, loss++ * a.rows + i, gradient);
    }
}

// These are two kernels so that plain scores do not pay for the registers that gradients need.
KERNEL pairs(Arguments a) { score_pair(a, false); }
KERNEL pairs_with_gradients(Arguments a) { score_pair(a, true); }

// Tests whether an entry ranks below another: by a lower score, or at a tie by a later column.
DEVICE bool is_worse(const Entry& one, const Entry& other) {
    return one.score < other.score || (one.score == other.score && one.column > other.column);
}

// Finds each row's best cells, for a top-k search. `slices` threads share a row's columns. Each
// keeps its best `room` cells in `values`, as a heap with the worst first. The host merges them.
KERNEL best(Arguments a) {
    Int row = thread_number() % a.rows, slice = thread_number() / a.rows;
    if (slice >= a.slices) return;
    Entry* heap = (Entry*)a.values + (row * a.slices + slice) * a.room;
    Entry worst = {(int)row, 0, -INF};
    for (Int slot = 0; slot < a.room; slot++) heap[slot] = worst;
    double pred[WIDTH], target[WIDTH];
    load_box(a, a.pred, row, pred);
    for (Int column = slice; column < a.columns; column += a.slices) {
        Entry entry = {(int)row, (int)column, 0.0};
        load_box(a, a.target, column, target);
        cell(a, a.metrics, pred, target, &entry.score);
        if (!(entry.score >= a.lowest && is_worse(worst, entry))) continue;
        Int slot = 0;
        for (Int child = 1; child < a.room; slot = child, child = 2 * child + 1) {
            if (child + 1 < a.room && is_worse(heap[child + 1], heap[child])) child++;
            if (!is_worse(heap[child], entry)) break;
            heap[slot] = heap[child];
        }
        heap[slot] = entry;
        worst = heap[0];
    }
}
