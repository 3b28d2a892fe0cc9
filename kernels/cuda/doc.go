// Package cuda runs the kernels on an NVIDIA GPU of compute capability 7.5 or later.
//
// The back end is compiled only with the build tag gpu. Without it the package needs no cgo, and
// [Open] returns [ErrNotBuilt]. With it, a program links to NVIDIA's driver and exits as it starts
// on a machine with no GPU; `make gpu` therefore builds bin/train-gpu beside bin/train.
//
// The kernels' sources are in src. Their PTX, in ptx, is committed and embedded, and the driver
// compiles each module on first use. docs/gpu.md describes how they work.
package cuda

import "errors"

// ErrNotBuilt is what [Open] returns in a build without the tag gpu.
var ErrNotBuilt = errors.New("this program was built without CUDA support; `make gpu` builds it")
