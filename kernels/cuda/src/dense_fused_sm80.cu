// The fused perceptron, for a GPU that copies straight to shared memory.
#include "dense_fused.cuh"
