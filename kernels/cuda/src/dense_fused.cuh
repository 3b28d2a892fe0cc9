// A perceptron's whole step in one launch. A block keeps the weights and a tile of rows in shared
// memory, and the gradient by the weights in registers from its first tile to its last.
//
// A row of the tile holds each layer's inputs, followed by a 1 for the biases, and each layer's
// gradient by z, all padded to CELL values. The targets arrive in the place of the last gradient.
#pragma once
#include "dense_unit.cuh"

extern __shared__ __align__(16) float shared[];

INLINE int quotient(int n, Divisor d) { return __umulhi(2 * n, d.inverse); }

INLINE void startCopy(float* to, const float* from) {
#if __CUDA_ARCH__ >= 800
  unsigned address = __cvta_generic_to_shared(to);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(address), "l"(from) : "memory");
#else
  *to = __ldg(from);
#endif
}

INLINE void finishCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

struct Network {
  const DenseFusedArgs& a;

  INLINE float* row(int r) const { return shared + a.tile + r * a.pitch; }
  INLINE float* rowWeights() const { return row(a.tileRows); }
  INLINE uint32_t* picked() const { return reinterpret_cast<uint32_t*>(rowWeights() + a.tileRows); }
  // A thread takes CELL rows that lie this far apart, so that neighbours read neighbouring rows.
  INLINE int rowGap() const { return a.tileRows / CELL; }

  // A unit that only pads has a bias that holds it at 1, since it may stand where the 1 belongs.
  INLINE void prepare() const {
    constexpr float SATURATING = 100;
#pragma unroll 1
    for (int i = CELL * threadIdx.x; i < a.tile + a.tileRows * a.pitch; i += CELL * BLOCK) setQuad(shared + i, {});
    __syncthreads();
    for (int layer = 0; layer < a.depth; layer++) {
      const DenseLayer l = a.layers[layer];
      int width = CELL * l.outputGroups.value;
#pragma unroll 1
      for (int at = threadIdx.x; at < (l.inputs + 1) * width; at += BLOCK) {
        int i = quotient(at / CELL, l.outputGroups), j = at - i * width;
        float* to = shared + l.table + i / CELL * l.groupPitch + j / CELL * CELL_PITCH + i % CELL * CELL + j % CELL;
        if (j >= l.outputs) *to = i == l.inputs ? SATURATING : 0;
        else if (i < l.inputs) startCopy(to, l.weights + i * l.outputs + j);
        else if (l.biases) startCopy(to, l.biases + j);
      }
#pragma unroll 1
      for (int r = threadIdx.x; r < a.tileRows; r += BLOCK) row(r)[l.units + l.inputs] = 1;
    }
  }

  // A tile that is not full repeats its last row, with no weight.
  INLINE void load(const Step* step, int64_t first, int rows) const {
    for (int r = threadIdx.x; r < a.tileRows; r += BLOCK) {
      int64_t source = rowAt(a.shuffle, step, first + min(r, rows - 1));
      picked()[r] = a.shuffle.rows ? source : source - first;
      rowWeights()[r] = r < rows ? weightOf(a.objective, source) : 0;
    }
    __syncthreads();
    int64_t skipped = a.shuffle.rows ? 0 : first;
    copyRows(0, a.x + skipped * a.inputs.value, a.inputs);
    if (a.objective.targets) copyRows(a.targets, a.objective.targets + skipped * a.outputs.value, a.outputs);
    finishCopies();
  }

  // The block covers as many whole rows as it can at once, and a thread keeps to its column.
  INLINE void copyRows(int column, const float* from, Divisor columns) const {
    constexpr int IN_FLIGHT = 4;
    int rowStep = max(1, quotient(BLOCK, columns)), firstRow = quotient(threadIdx.x, columns), gap = rowStep * a.pitch;
#pragma unroll 1
    for (int j = threadIdx.x - firstRow * columns.value; j < columns.value && firstRow < rowStep; j += BLOCK) {
      auto source = [&, top = from + j](int r) { return top + uint64_t(picked()[r]) * columns.value; };
      float* to = row(firstRow) + column + j;
      int r = firstRow;
#pragma unroll 1
      for (; r < a.tileRows - (IN_FLIGHT - 1) * rowStep; r += IN_FLIGHT * rowStep) {
        const float* sources[IN_FLIGHT];
        UNROLL for (int n = 0; n < IN_FLIGHT; n++) sources[n] = source(r + n * rowStep);
        UNROLL for (int n = 0; n < IN_FLIGHT; n++, to += gap) startCopy(to, sources[n]);
      }
#pragma unroll 1
      for (; r < a.tileRows; r += rowStep, to += gap) startCopy(to, source(r));
    }
  }

  // Multiplies the tile's columns from `column` on by a layer's weights or, BACKWARD, by their
  // transpose. Calls finish(first row, first unit, sums) for each cell of the product.
  template <bool BACKWARD, class Finish> INLINE void multiply(const DenseLayer& l, int column, Finish finish) const {
    Divisor groups = BACKWARD ? l.inputGroups : l.outputGroups;
    int depth = BACKWARD ? l.outputGroups.value : l.inputs / CELL + 1;
    int gap = rowGap() * a.pitch;
#pragma unroll 1
    for (int cell = threadIdx.x; cell < rowGap() * groups.value; cell += BLOCK) {
      int r = quotient(cell, groups), group = cell - r * groups.value;
      const float *left = row(r) + column, *right = shared + l.table + group * (BACKWARD ? l.groupPitch : CELL_PITCH);
      Quad sums[CELL] = {};
#pragma unroll 1
      for (int k = 0; k < depth; k++, left += CELL, right += BACKWARD ? CELL_PITCH : l.groupPitch) {
        Quad w[CELL];
        UNROLL for (int i = 0; i < CELL; i++) w[i] = quadAt(right + i * CELL);
        UNROLL for (int n = 0; n < CELL; n++) {
          Quad h = quadAt(left + n * gap);
          UNROLL for (int i = 0; i < CELL; i++)
            UNROLL for (int j = 0; j < CELL; j++) sums[n][j] += h[i] * (BACKWARD ? w[j][i] : w[i][j]);
        }
      }
      finish(r, CELL * group, sums);
    }
    __syncthreads();
  }

  INLINE void write(float* dst, int columns, int rows, int r, int unit, Quad values) const {
    UNROLL for (int j = 0; j < CELL; j++)
      if (r < rows && unit + j < columns) dst[r * columns + unit + j] = values[j];
  }

  // Adds this thread's share of the tile's loss.
  INLINE void forward(float& loss, int64_t first, int rows) const {
#pragma unroll 1
    for (int layer = 0; layer < a.depth; layer++) {
      const DenseLayer l = a.layers[layer];
      bool hidden = layer + 1 < a.depth;
      multiply<false>(l, l.units, [&](int r, int unit, Quad(&z)[CELL]) {
        if (!hidden && a.objective.targets) return compare(loss, r, unit, z);
        UNROLL for (int n = 0; n < CELL; n++, r += rowGap()) {
          UNROLL for (int j = 0; j < CELL; j++) z[n][j] = sigmoid(z[n][j]);
          if (hidden) setQuad(row(r) + l.units + roundUp(l.inputs + 1, CELL) + unit, z[n]);
          else write(a.y + first * a.outputs.value, a.outputs.value, rows, r, unit, z[n]);
        }
      });
    }
  }

  INLINE void compare(float& total, int r, int unit, Quad (&z)[CELL]) const {
    float upstream = upstreamOf(a.objective);
    withLoss(a.objective.kind, [&](auto loss) {
      UNROLL for (int n = 0; n < CELL; n++, r += rowGap()) {
        Quad delta = quadAt(row(r) + a.targets + unit);
        float rowWeight = rowWeights()[r];
        UNROLL for (int j = 0; j < CELL; j++) {
          float weight = unit + j < a.outputs.value ? rowWeight : 0;
          total += weight * loss(z[n][j], delta[j]);
          delta[j] *= weight * upstream;
        }
        setQuad(row(r) + a.targets + unit, delta);
      }
    });
  }

  INLINE void backward(int64_t first, int rows) const {
#pragma unroll 1
    for (int layer = a.depth - 1; layer >= (a.byX ? 0 : a.lowest + 1); layer--) {
      const DenseLayer l = a.layers[layer];
      multiply<true>(l, l.delta, [&](int r, int unit, Quad(&delta)[CELL]) {
        UNROLL for (int n = 0; n < CELL; n++, r += rowGap()) {
          if (layer == 0) {
            write(a.byX + first * a.inputs.value, a.inputs.value, rows, r, unit, delta[n]);
            continue;
          }
          Quad h = quadAt(row(r) + l.units + unit);
          UNROLL for (int j = 0; j < CELL; j++) delta[n][j] *= slopeAt(h[j]);
          setQuad(row(r) + l.delta - CELL * l.inputGroups.value + unit, delta[n]);
        }
      });
    }
  }
};

// Cell is a square of one layer's gradient by its weights.
struct Cell {
  const DenseLayer* layer;
  int input, output;

  INLINE Cell(const DenseLayer* layers, int number) : layer(layers) {
    while (number >= layer->firstCell + layer->cells) layer++;
    number -= layer->firstCell;
    input = CELL * quotient(number, layer->outputGroups), output = CELL * number - input * layer->outputGroups.value;
  }
};

// Gradient is the cells that a thread owns, each summed over one slice of the rows.
template <int OWNED> struct Gradient {
  Quad sums[OWNED][CELL] = {};

  // Where a cell's inputs (x) and gradients by z (y) are in the slice's first row. Registers are short.
  INLINE static ushort2& start(int n) {
    __shared__ ushort2 starts[OWNED][BLOCK];
    return starts[n][threadIdx.x];
  }

  INLINE Gradient(const DenseFusedArgs& a) {
    int slice = OWNED == 1 && a.cells ? threadIdx.x / a.cells : 0;
    UNROLL for (int n = 0; n < OWNED; n++) {
      int number = n * BLOCK + threadIdx.x - slice * a.cells;
      start(n).x = start(n).y = a.tileRows * a.pitch;
      if (number >= a.cells || slice >= a.slices) continue;
      Cell cell(a.layers, number);
      start(n).x = slice * a.pitch + cell.layer->units + cell.input, start(n).y = slice * a.pitch + cell.layer->delta + cell.output;
    }
  }

  INLINE void add(const Network& net, int rows) {
    int gap = net.a.slices * net.a.pitch;
    UNROLL for (int n = 0; n < OWNED; n++) {
      ushort2 at = start(n);
      const float *h = net.row(0) + at.x, *delta = net.row(0) + at.y;
      auto addRow = [&] { addOuterProduct(sums[n], quadAt(h), quadAt(delta)), h += gap, delta += gap; };
      int left = rows * net.a.pitch - at.x;
#pragma unroll 1
      for (; left > 3 * gap; left -= 4 * gap) addRow(), addRow(), addRow(), addRow();
#pragma unroll 1
      for (; left > 0; left -= gap) addRow();
    }
  }

  // Adds up the slices through shared memory, into the block's part.
  INLINE void store(const DenseFusedArgs& a) {
    UNROLL for (int n = 0; n < OWNED; n++) {
      __syncthreads();
      UNROLL for (int i = 0; i < CELL; i++) setQuad(shared + (threadIdx.x * CELL + i) * CELL, sums[n][i]);
      __syncthreads();
#pragma unroll 1
      for (int at = threadIdx.x; at < min(a.cells - n * BLOCK, BLOCK) * CELL * CELL; at += BLOCK) {
        float sum = 0;
#pragma unroll 4
        for (int s = 0; s < a.slices; s++) sum += shared[s * a.cells * CELL * CELL + at];
        Cell cell(a.layers, n * BLOCK + at / (CELL * CELL));
        if (float* to = gradientAt(*cell.layer, blockIdx.x, cell.input + at / CELL % CELL, cell.output + at % CELL)) *to = sum;
      }
    }
  }
};

template <int OWNED> INLINE void runNetwork(const DenseFusedArgs& a, const Step* step) {
  Network net{a};
  Gradient<OWNED> gradient(a);
  float loss = 0;
  net.prepare();
#pragma unroll 1
  for (int done = 0; done < a.partRows; done += a.tileRows) {
    int64_t first = int64_t(blockIdx.x) * a.partRows + done;
    int rows = min(int64_t(min(a.tileRows, a.partRows - done)), a.rows - first);
    if (rows <= 0) break;
    net.load(step, first, rows);
    net.forward(loss, first, rows);
    net.backward(first, rows);
    gradient.add(net, rows);
  }
  gradient.store(a);
  depositBlockSum(a.loss, loss, false);
}

KERNEL(BLOCK, 3) denseSmall(const __grid_constant__ DenseFusedArgs a, const Step* step) { runNetwork<1>(a, step); }
KERNEL(BLOCK, 2) denseMedium(const __grid_constant__ DenseFusedArgs a, const Step* step) { runNetwork<MOST_CELLS>(a, step); }
