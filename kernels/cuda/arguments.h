// The arguments of every kernel. nvcc and cgo both read this file, so they agree on the layout.
// A kernel takes one of these structures and then, if it needs it, a pointer to the Step.
#pragma once
#include <stdint.h>

#ifdef __CUDACC__
#define DEVICE_POINTER(type, name) typedef type* name
#else
#define DEVICE_POINTER(type, name) typedef uint64_t name
#endif

DEVICE_POINTER(const float, In);
DEVICE_POINTER(float, Out);
DEVICE_POINTER(int32_t, Indices);
DEVICE_POINTER(double, Doubles);

enum {
  WARP = 32,
  BLOCK = 256,        // threads in an ordinary block
  LARGE_BLOCK = 1024  // threads in a block that works on one long sum
};

// Step mirrors kernels.Step.
typedef struct {
  uint32_t seed, number, pass, offset;
  float rate, minRate, maxRate, firstCorrection, secondCorrection;
} Step;

// Shuffle mirrors kernels.Shuffle. With no rows, it leaves the order alone.
typedef struct {
  uint32_t rows, height, width;
} Shuffle;

enum { SQUARED_ERROR, CROSS_ENTROPY, LINEAR };

typedef struct {
  In targets, weights, upstream;
  int32_t kind;
  float scale;
} Objective;

typedef struct {
  Out dst;
  In a, b;  // without b, a copy
  int64_t length;
} AddArgs;

enum { GATHER_EACH = 8 };  // values that a thread has in flight

typedef struct {
  Out dst;
  In src;
  int64_t rows;
  int32_t columns, lanes;  // threads that share a row
  Shuffle shuffle;
} GatherArgs;

// Axis is one input of a grid: its terms, and the number of rules for which each term lasts.
typedef struct {
  int32_t first, terms, period;
} Axis;
DEVICE_POINTER(const Axis, Axes);

typedef struct {
  Axes axes;
  Indices inputOfTerm;
  int32_t inputs, terms;
} Grid;

typedef struct {
  Out table, shared;
  In base;  // may be null
  int32_t columns;
  Grid grid;
} GridArgs;

typedef struct {
  In x, centres, logWidths, byGrades;
  Out grades, byX, byCentres, byLogWidths;
  int64_t rows;
  int32_t parts;
  Grid grid;
} GaussianArgs;

typedef struct {
  In y;
  Out value, gradient;
  int64_t rows;
  int32_t outputs, lanes;  // threads that share a row
  Objective objective;
} LossArgs;

// Segment is a run of gradients that are summed from parts, or given to Adam, or both.
typedef struct {
  Out gradient;
  In parts;  // partCount runs, partPitch apart
  int64_t length, partPitch;
  int64_t parameter;          // where the run starts in Adam's buffers; negative for a sum alone
  int32_t partCount, slices;  // `slices` threads share each sum
  int32_t width;              // neighbouring values of a part that go to one gradient
  float penalty, low, high;
} Segment;

enum { MAX_SEGMENTS = 12 };

typedef struct {
  Out params, first, second, average;
  In anchor;
  float averaging, beta1, beta2, firstGain, secondGain, epsilon;
  Segment segments[MAX_SEGMENTS];
} UpdateArgs;

enum {
  ROW_GROUP = 8,      // rows that one thread takes forwards together
  PREMISE_GROUP = 4,  // inputs whose centres and widths one thread differentiates by
  SLOPE_GROUP = 8,    // inputs whose slopes one thread differentiates by
  SLAB = 128,         // rows to a block in the staged forward pass; the side of a tensor-core product
  EXPANDED_TILE = 32  // rows that the expanded form holds in registers
};

typedef struct {
  In x, centres, logWidths, conclusions;
  int32_t inputs, rules, outputs, order;
  float sharpness;
  int32_t dropRule;
  Shuffle shuffle;
  Objective objective;  // without targets, the forward pass alone

  Out y, byX;
  Out byCentres, byLogWidths, byConclusions, loss;  // one copy for each part

  int64_t first, rows;  // the places in the batch that this launch covers
  int64_t partRows;     // consecutive rows that add to the same part
  int32_t tileRows;     // rows that a fused block holds at once in the direct form
  int32_t runRows;      // and in the expanded form
  int32_t lanes;        // threads that share a row

  // The layout of a Tile. A staged launch keeps its tile in `workspace`, with room for tileRows.
  Out workspace;
  int64_t workPitch;
  int32_t inputPitch, notePitch, secondTable;

  // For the staged products only: where x² starts in a row of inputs, and the expanded premises.
  int32_t squares;
  Out expansion;
} SugenoArgs;

typedef struct {
  In x, centres;
  Indices index;
  Out distance;
  int64_t rows;
  int32_t inputs, count;
} NearestArgs;

typedef struct {
  SugenoArgs sugeno;
  In targets, weights;
  Out design;
  int32_t columns, coefficients, targetCount, output;
} DesignArgs;

enum { GRAM_TILE = 64 };

typedef struct {
  In design;
  Doubles gram;  // one matrix for each part
  int32_t rows, columns, parts, accumulate;
} GramArgs;
