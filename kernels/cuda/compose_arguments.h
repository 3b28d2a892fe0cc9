// The arguments of the composition kernels.
#pragma once
#include "arguments.h"

// A block's tile of sums, and the depth that it takes at a time. Only the forward pass of
// max-min has the registers for a tile that is tall and wide.
enum {
  COMPOSE_CHUNK = 32,
  COMPOSE_TALL = 128,
  COMPOSE_SHORT = 64,
  COMPOSE_WIDE = 128,
  COMPOSE_NARROW = 16,  // its tiles are always tall
  COMPOSE_NARROW_THREADS = 128
};

// These mirror kernels.Norms.
enum { MIN_MAX, MAX_PRODUCT, PRODUCT, LUKASIEWICZ, GODEL, GOGUEN };

// View is a matrix, or its transpose.
typedef struct {
  Out data;
  int32_t storedRows, storedColumns, transposed;
  uint32_t rowBytes;
  int32_t aligned;  // every stored row starts on 16 bytes
} View;

// Keying mirrors kernels.Keying.
typedef struct {
  float inScale, inOffset, outScale, outOffset, start;
  int32_t mirrorScale, mirrorOffset;  // a line through a key's bits
  int32_t plain;                      // a grade is its own key
} Keying;

// ComposeArgs asks for sums[a][b], which joins over the depth c a term in scalars[c][a] and panel[c][b].
typedef struct {
  View scalars, panel, sums;
  View y;           // forward: the outputs, of which the sums are the traces
  View own, gains;  // backward: what the sums are the gradient by; the gradient by the panel
  Indices choice;   // if set, the launch does nothing unless it holds turn
  int32_t turn;
  int32_t rows, columns, depth;
  int32_t partChunks, chunkStride;  // each part of the depth has sums of its own
  int32_t mostLive;                 // percent of a chunk's terms
  int32_t norms, isAnd, traced, byInputs;
  Keying keying;
} ComposeArgs;

typedef struct {
  Out y, trace;
  In parts;
  int64_t length;
  int32_t partCount, norms;
  Keying keying;
} ComposeMergeArgs;

typedef struct {
  Indices choice;
  In x, m;
  int64_t xLength, mLength;
  int32_t isAnd;
} ComposeChoiceArgs;

typedef struct {
  Out dst;
  In src;
  int64_t length;  // of x
  int32_t columns;
} ComplementArgs;
