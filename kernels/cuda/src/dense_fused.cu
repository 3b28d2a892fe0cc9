// The fused perceptron, for a GPU whose loads pass through registers.
#include "dense_fused.cuh"
