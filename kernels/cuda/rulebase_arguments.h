// The arguments of the kernels of rule bases. nvcc and cgo both read this file.
#pragma once
#include "arguments.h"

DEVICE_POINTER(const int32_t, Numbers);
DEVICE_POINTER(const uint32_t, Bits);
DEVICE_POINTER(uint32_t, Log);

// These mirror kernels.GateKind.
enum {
  GATE_SCALE, GATE_WEIGH, GATE_MULTIPLY, GATE_TOTAL, GATE_ROUTE, GATE_MIN, GATE_MAX, GATE_SELECT,
  GATE_DIVIDE, GATE_EXP2, GATE_LOG2, GATE_READ, GATE_WRITE, GATE_TALLY, GATE_TALLY_BACK
};

enum {
  SLOT_PITCH = WARP + 1,  // so that the slots of one row lie in different banks
  CIRCUIT_WARPS = BLOCK / WARP,
  TALLY_RESIDENT = 3,  // blocks that the registers of a multiprocessor hold
  MOST_TALLY_WORDS = 4,
  STEP_LISTS = 3,  // for each row of a tally: grades, terms, and the step of each term
  STEP_GROUP = 4  // steps of a tally whose masks are fetched together
};

// A gate's From starts at `from` in the circuit's numbers, where slots are multiplied by SLOT_PITCH.
typedef struct {
  int32_t kindAndPort, to, from, count;  // the kind is the low byte
} Gate;
DEVICE_POINTER(const Gate, Gates);

// A port that gates total has a part for each block, and `columns` is the length of one.
typedef struct {
  Out data;
  int32_t columns, picked;
} CircuitPort;
DEVICE_POINTER(const CircuitPort, CircuitPorts);

// A level is the gates from `first` on: those that a warp runs, up to `tallies`, and then those that
// the block does, up to the next level's first.
typedef struct {
  int32_t first, tallies;
} Level;
DEVICE_POINTER(const Level, Levels);

typedef struct {
  int32_t firstLevel, endLevel, turns, stride;
} Sweep;
DEVICE_POINTER(const Sweep, Sweeps);

// Tally mirrors kernels.TallyPlan.
typedef struct {
  Bits masks;
  // Blocks × WARP pairs: a lane's label, and the number of lanes from it on that have that label,
  // which is negative unless it is the first. Empty lanes join the last label.
  Numbers labels;
  Numbers shared;  // sharedCount × blocks, padded with -1
  Log logs;        // logGroups × WARP for each row of each block of threads
  int32_t terms, labelCount, words, blocks, sharedCount, logGroups;
  int32_t stepsAt, pitch;  // a tile has STEP_LISTS × pitch values for each row
  float floor, usualTotal;
} Tally;
DEVICE_POINTER(const Tally, Tallies);

typedef struct {
  Sweeps sweeps;
  Levels levels;
  Gates gates;
  Numbers numbers, totalled;  // the ports that gates total
  CircuitPorts ports;
  Tallies tallies;
  Out workspace;  // tileFloats for each block, if they do not fit in shared memory
  int64_t tileFloats;
  uint32_t rows;
  int32_t sweepCount, gateWords, numberCount, totalledCount;
  int32_t scratchAt, scratchFloats;  // where the warps' scratch for tallies starts in a tile, and the size of each
  Shuffle shuffle;
} CircuitArgs;

enum {
  LINK_TERMS = 4,  // of the last input, to a thread
  LINK_LABELS = 8
};

typedef struct {
  In grades, targets;
  Out links, peaks;  // one copy for each part
  Out wholePeaks;
  int64_t rows;
  int32_t rules, labels, parts, product;
  float faintest;
  Grid grid;
} LinkArgs;
