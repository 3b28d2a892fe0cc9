// The gradient of a composition by its matrix: own is the matrix, the scalars are the inputs, and the
// panel holds the traces. The gradient by the inputs is the same sum on the transposed composition.
#include "compose_sweep.cuh"

struct Backward {
  static constexpr bool BACKWARD = true, SELECTS = false;
  struct Cell {
    float sum, own;
  };
  INLINE explicit Backward(const ComposeArgs&) {}
  INLINE Cell start(float own) const { return {0, own}; }
  INLINE float result(Cell cell) const { return cell.sum; }
  INLINE bool live(float other, float leastTrace, float) const { return other >= leastTrace; }
};

struct MinMaxWinners : Backward {
  int margin;  // a tie between the two sides goes to the matrix
  struct Column {
    float trace, leastOther, gain;
  };
  INLINE explicit MinMaxWinners(const ComposeArgs& a) : Backward(a), margin(a.byInputs) {}
  INLINE Column column(float trace, float gain) const { return {trace, __int_as_float(__float_as_int(trace) + margin), gain}; }
  INLINE void add(Cell& cell, float other, Column b) const {
    if (cell.own == b.trace && other >= b.leastOther) cell.sum += b.gain;
  }
};

struct MaxProductWinners : Backward {
  using Backward::Backward;
  struct Column {
    float trace, gain;
  };
  INLINE Column column(float trace, float gain) const { return {trace, gain}; }
  INLINE void add(Cell& cell, float other, Column b) const {
    if (Times::term(cell.own, other) == b.trace) cell.sum = fmaf(b.gain, other, cell.sum);
  }
};

template <class Norm> struct Directed : Backward {
  bool isAnd;
  struct Column {
    float toLower, toRaise, gain;  // one is the trace, and the other silent
  };
  INLINE explicit Directed(const ComposeArgs& a) : Backward(a), isAnd(a.isAnd) {}
  INLINE Column column(float trace, float gain) const { return (gain < 0) != isAnd ? Column{SILENT, trace, gain} : Column{trace, SILENT, gain}; }
  INLINE void add(Cell& cell, float other, Column b) const {
    if (Norm::term(cell.own, other) == b.toLower || other > b.toRaise) cell.sum = fmaf(b.gain, Norm::SCALES ? other : 1, cell.sum);
  }
};

struct OtherFactors : Backward {
  using Backward::Backward;
  struct Column {
    float whole, besideZero;  // the gain times the product, and times that of the factors beside a lone 0
  };
  INLINE Column column(float trace, float gain) const { return {gain * __saturatef(trace), gain * __saturatef(-trace)}; }
  INLINE void add(Cell& cell, float other, Column b) const {
    float factor = fmaf(-cell.own, other, 1), quotient = b.whole * fastReciprocal(factor);
    cell.sum = fmaf(factor == 0 ? b.besideZero : quotient, other, cell.sum);
  }
  INLINE bool live(float other, float leastTrace, float) const { return other > 0 && leastTrace <= 1; }
};

struct Unclamped : Backward {
  using Backward::Backward;
  using Column = float;
  INLINE float column(float trace, float gain) const { return trace <= 1 ? gain : 0; }
  INLINE void add(Cell& cell, float other, float gain) const {
    if (cell.own >= -other) cell.sum += gain;
  }
  INLINE bool live(float, float leastTrace, float) const { return leastTrace <= 1; }
};

SWEEPS(minMax, MinMaxWinners, COMPOSE_SHORT)
SWEEPS(maxProduct, MaxProductWinners, COMPOSE_SHORT)
SWEEPS(minMaxDirected, Directed<Least>, COMPOSE_SHORT)
SWEEPS(maxProductDirected, Directed<Times>, COMPOSE_SHORT)
SWEEPS(product, OtherFactors, COMPOSE_SHORT)
SWEEPS(lukasiewicz, Unclamped, COMPOSE_SHORT)
