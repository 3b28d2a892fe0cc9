// The arguments of the perceptron's kernels.
#pragma once
#include "arguments.h"

enum {
  CELL = 4,            // the side of the square of sums that one thread keeps
  CELL_PITCH = 20,     // between cells of weights in shared memory: odd in CELLs, against bank conflicts
  MOST_CELLS = 4,      // of the weights' gradient, for one thread of a fused block
  PIECE_ROWS = 128,    // a block's piece of a staged product
  PIECE_COLUMNS = 64
};

// Divisor divides by a multiplication, while the numerator times the value is below 2³¹.
typedef struct {
  uint32_t value, inverse;
} Divisor;

typedef struct {
  In weights, biases;
  Out byWeights, byBiases;  // one copy for each part
  int32_t inputs, outputs;

  // The rest is for a fused block.
  Divisor inputGroups, outputGroups;  // of CELL units
  int32_t units, delta;               // where a row of the tile has the inputs, and the gradient by z
  int32_t table, groupPitch;          // where the weights start in shared memory, and each CELL inputs' after
  int32_t firstCell, cells;           // of the gradient; none if it is not wanted
} DenseLayer;
DEVICE_POINTER(const DenseLayer, DenseLayers);

typedef struct {
  In x;
  Objective objective;  // without targets, the forward pass alone
  Shuffle shuffle;
  Out y, byX, loss;
  DenseLayers layers;
  int32_t depth, lowest;  // the number of layers, and the one where the backward pass ends
  Divisor inputs, outputs;
  int64_t rows;
  int32_t partRows;               // consecutive rows that one block takes
  int32_t tile, tileRows, pitch;  // where the tile starts in shared memory, and its shape
  int32_t targets;                // the last layer's delta
  int32_t cells, slices;          // `slices` threads share the rows of each cell
} DenseFusedArgs;

// DenseStageArgs is one layer's work on a chunk of rows.
typedef struct {
  DenseLayer layer;
  In units, delta;
  Out dst;
  int32_t rows, partRows;
  int32_t sigmoid;     // whether one stands between the product and dst
  int32_t accumulate;  // whether a chunk came before
} DenseStageArgs;

// DenseChunkArgs is the two ends of a chunk: picking its inputs, and comparing its outputs.
typedef struct {
  In x;
  Objective objective;
  Shuffle shuffle;
  Indices picked;
  Out values, loss;
  int64_t first;
  int32_t rows, columns;
} DenseChunkArgs;

typedef struct {
  Out dst;
  In a, b, first, second;
  int64_t length;
} ChooseArgs;

typedef struct {
  Out dst;
  In src;
  int64_t rows;
  int32_t columns, srcColumns, shift;
} ShiftArgs;
