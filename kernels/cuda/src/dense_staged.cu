// The staged perceptron, on the ordinary multipliers.
#include "dense_staged.cuh"
