// The staged perceptron, on tensor cores.
#include "dense_staged.cuh"
